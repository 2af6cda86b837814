// An inertial navigator with leg odometry. control/_estimator/inertial.py describes the method.
#pragma once

#include <functional>

#include "estimation/wrench_observer.hpp"

namespace surefoot {

struct NavigatorSettings {
  double motion, tilt, heading, bias, attitude, hanging, alignment;
  double bearing, settling, longest_gap, longest_flight, level_soles, at_rest, lie, patience;
};

// One sample of every sensor. Of the last three, any may be null, but not both of the last two.
struct Sample {
  double time;
  const double *gyroscope, *accelerometer, *angles, *speeds;
  const double *quaternion, *wrenches, *torques;
};

class Navigator {
 public:
  using Bounds = std::array<double, 4>;  // of a sole: its least x and y, then its most

  // `refresh` makes the dynamics take in the qpos and qvel that were just written. `start` is the
  // base's x and y, the ground's z, and the base's quaternion in the stance.
  Navigator(const Dynamics& dynamics, std::function<void()> refresh, WrenchObserver& observer,
            const Frame& imu, const std::vector<Frame>& soles, const std::vector<Bounds>& bounds,
            bool grips_in_yaw, const std::array<double, 7>& start,
            const NavigatorSettings& settings);

  // Writes the state, and the wrenches that it went by.
  void update(const Sample& sample, double* qpos, double* qvel, double* wrenches);

  // Turns the base against the IMU, about the lowest feet, by a small turn in world axes. The sum
  // of such turns stays within `most`.
  void trim(const Vector3& turn, double most);

  std::vector<double> save() const;
  void recall(const std::vector<double>& saved);
  bool doubts_sensors() const { return now_.doubt >= settings_.patience; }
  double support() const { return now_.support; }
  int feet() const { return static_cast<int>(soles_.size()); }

  const Arrays& mj;
  const WrenchObserver& observer() const { return observer_; }

 private:
  struct Foot {
    Pose pose;  // from the IMU, in world axes
    double trust = 1;
  };
  // All of it is doubles, so that it can be saved as a list of them.
  struct Memory {
    double started = 0, grounded = 0, time = 0, age = 0, twist = 0;
    double airborne = 0;  // s since a foot last bore weight
    double adrift = 0;    // it has hung since the feet last gave its velocity
    double support = 1;   // the specific force upwards, smoothed, in g
    double doubt = 0;     // s for which the force sensors have disagreed with the torques
    Eigen::Quaternion<double, Eigen::DontAlign> attitude = {1, 0, 0, 0};  // of the IMU
    Vector3 position = Vector3::Zero(), velocity = position, gap = position, arm = position;
    Vector3 bias = position, rate = position, correction = position, gravity = position;
    Vector3 trim = position;  // in the base's axes
  };

  void mount(const Sample& sample);
  void start(const Sample& sample);
  void place();
  const double* choose_wrenches(const Sample& sample, double dt);
  bool stand_still(const double* wrenches);
  bool follow_feet(const double* wrenches, double dt, Vector3& travel);
  void correct(const Sample& sample, double dt, const Vector3& slip, double motion, double tilt);
  double lowest_sole() const;

  const Dynamics& dynamics_;
  const std::function<void()> refresh_;
  WrenchObserver& observer_;
  const Frame imu_;
  const std::vector<Frame> soles_;
  const std::vector<Bounds> bounds_;
  const bool grips_in_yaw_;
  const std::array<double, 7> start_;
  const NavigatorSettings settings_;
  Memory now_;
  std::vector<Foot> feet_;
  // The IMU's pose and twist in the base's frame, which joints may lie between.
  Pose mounting_;
  Vector6 mounting_twist_;
  bool mounted_ = false;
};

}  // namespace surefoot

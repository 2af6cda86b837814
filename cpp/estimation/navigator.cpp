#include "estimation/navigator.hpp"

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace surefoot {
namespace {

constexpr double kGravity = 9.81;
constexpr double kSupportSmoothing = 0.01;  // s
using Quaternion = Eigen::Quaterniond;

Quaternion turn_of(const Vector3& vector) {
  const double angle = vector.norm();
  return angle > 0 ? Quaternion(Eigen::AngleAxisd(angle, vector / angle)) : Quaternion::Identity();
}

// The least turn that takes a direction upwards.
Quaternion raising(const Vector3& direction) {
  const double across = std::hypot(direction.x(), direction.y());
  const Vector3 axis =
      across > 0 ? Vector3(direction.y() / across, -direction.x() / across, 0) : Vector3(1, 0, 0);
  return turn_of(std::atan2(across, direction.z()) * axis);
}

// Where an IMU's own quaternion has the vertical, in its axes.
Vector3 up_of(const double* q) {
  return Quaternion(q[0], q[1], q[2], q[3]).normalized().conjugate() * Vector3(0, 0, 1);
}

}  // namespace

Navigator::Navigator(const Dynamics& dynamics, std::function<void()> refresh,
                     WrenchObserver& observer, const Frame& imu, const std::vector<Frame>& soles,
                     const std::vector<Bounds>& bounds, bool grips_in_yaw,
                     const std::array<double, 7>& start, const NavigatorSettings& settings)
    : mj(dynamics.mj),
      dynamics_(dynamics),
      refresh_(std::move(refresh)),
      observer_(observer),
      imu_(imu),
      soles_(soles),
      bounds_(bounds),
      grips_in_yaw_(grips_in_yaw),
      start_(start),
      settings_(settings),
      feet_(soles.size(), {{Vector3::Zero(), Matrix3::Identity()}}) {
  if (bounds.size() != soles.size() || 6 * soles.size() != observer.memory.wrenches.size()) {
    throw std::invalid_argument("the numbers of feet do not agree");
  }
  now_.gravity.z() = -kGravity;
}

void Navigator::mount(const Sample& sample) {
  double *qpos = const_cast<double*>(mj.qpos), *qvel = const_cast<double*>(mj.qvel);
  std::copy_n(sample.angles, mj.nq - 7, qpos + 7);
  std::copy_n(sample.speeds, mj.nv - 6, qvel + 6);
  const bool on_base = dynamics_.dofs_of(imu_.body) <= 6;
  if (on_base && mounted_) return;
  std::fill_n(qpos, 7, 0.0);
  std::fill_n(qvel, 6, 0.0);
  qpos[3] = 1;
  refresh_();
  mounting_ = dynamics_.pose(imu_);
  mounting_twist_ = dynamics_.twist(imu_.body, mounting_.position);
  mounted_ = true;
}

// Puts the dynamics in the present state, with the base's origin at the world's.
void Navigator::place() {
  double *qpos = const_cast<double*>(mj.qpos), *qvel = const_cast<double*>(mj.qvel);
  const Quaternion trim = turn_of(now_.trim);
  const Quaternion base =
      Quaternion(now_.attitude) * Quaternion(mounting_.rotation).conjugate() * trim;
  const Vector3 rate =
      trim.conjugate() * (mounting_.rotation * now_.rate - mounting_twist_.tail<3>());
  const Vector3 carried = rate.cross(mounting_.position) + mounting_twist_.head<3>();
  qpos[3] = base.w();
  Eigen::Map<Vector3>(qpos + 4) = base.vec();
  Eigen::Map<Vector3>(qvel + 0) = now_.velocity - base * carried;
  Eigen::Map<Vector3>(qvel + 3) = rate;
  refresh_();
  now_.arm = base * mounting_.position;
}

double Navigator::lowest_sole() const {
  double lowest = INFINITY;
  for (const Frame& sole : soles_) lowest = std::min(lowest, dynamics_.pose(sole).position.z());
  return lowest;
}

// The first tilt is the IMU's own, or else the accelerometer's. A sample that was plainly not taken
// at rest gives way to the soles, if they could be on level ground.
void Navigator::start(const Sample& sample) {
  const Quaternion stance(start_[3], start_[4], start_[5], start_[6]);
  const Quaternion upright = stance * Quaternion(mounting_.rotation);
  const Vector3 force(sample.accelerometer);
  Vector3 up = upright * (sample.quaternion ? up_of(sample.quaternion) : force);
  if (!sample.quaternion && std::abs(force.norm() / kGravity - 1) > settings_.at_rest) {
    now_.attitude = upright;
    place();
    Vector3 normal = Vector3::Zero();
    for (const Frame& sole : soles_) normal += dynamics_.pose(sole).rotation.col(2);
    const double off = (up - kGravity * normal.normalized()).cross(normal.normalized()).norm();
    if (off < settings_.level_soles * kGravity || force.norm() < kGravity / 2) up = normal;
  }
  now_.attitude = raising(up) * upright;
  place();
  now_.velocity -= Vector3(mj.qvel);  // the base starts at rest
  now_.position = Vector3(start_[0], start_[1], start_[2] - lowest_sole()) + now_.arm;
  now_.time = sample.time;
}

// The force sensors' wrenches, unless they have long disagreed with both torques and accelerometer.
const double* Navigator::choose_wrenches(const Sample& sample, double dt) {
  if (!sample.torques) {
    observer_.restart();
    return sample.wrenches;
  }
  observer_.update(dt, sample.torques, true);
  const double* inferred = observer_.memory.wrenches.data();
  if (!sample.wrenches || doubts_sensors()) return inferred;
  double measured = 0, expected = 0;
  for (int foot = 0; foot < feet(); ++foot) {
    measured += sample.wrenches[6 * foot + 2] / (dynamics_.mass * kGravity);
    expected += inferred[6 * foot + 2] / (dynamics_.mass * kGravity);
  }
  const bool lies = std::min(expected, now_.support) - measured > settings_.lie;
  now_.doubt = lies ? now_.doubt + dt : 0;
  return sample.wrenches;
}

// Gives the base the velocity at which the loaded feet are at rest, if they bear enough.
bool Navigator::stand_still(const double* wrenches) {
  const double least = settings_.bearing * dynamics_.mass * kGravity;
  Vector3 sum = Vector3::Zero();
  double total = 0;
  for (int i = 0; i < feet(); ++i) {
    const double weight = std::max(wrenches[6 * i + 2] - least, 0.0);
    sum += weight * dynamics_.twist(soles_[i].body, dynamics_.pose(soles_[i]).position).head<3>();
    total += weight;
  }
  if (total <= least) return false;
  now_.velocity -= sum / total;
  observer_.restart();
  return true;
}

// Finds how far the IMU has moved, if a foot bears enough to tell. The point of each sole at its
// centre of pressure is at rest.
bool Navigator::follow_feet(const double* wrenches, double dt, Vector3& travel) {
  const double least = settings_.bearing * dynamics_.mass * kGravity;
  double total = 0, twist = 0;
  travel.setZero();
  for (int i = 0; i < feet(); ++i) {
    Foot& foot = feet_[i];
    Pose pose = dynamics_.pose(soles_[i]);
    pose.position -= now_.arm;
    const Pose old = now_.started ? foot.pose : pose;
    foot.pose = pose;
    const double *wrench = wrenches + 6 * i, load = wrench[2];
    foot.trust = load > least ? std::min(foot.trust + dt / settings_.settling, 1.0) : 0;
    if (!foot.trust) continue;
    const double root = (load - least) * foot.trust * foot.trust, weight = root * root;
    const Vector3 pressure(std::clamp(-wrench[4] / load, bounds_[i][0], bounds_[i][2]),
                           std::clamp(wrench[3] / load, bounds_[i][1], bounds_[i][3]), 0);
    const Matrix3 turn = pose.rotation - old.rotation;
    total += weight;
    travel -= weight * (pose.position - old.position + turn * pressure);
    twist += weight * (old.rotation(0, 0) * turn(1, 0) - old.rotation(1, 0) * turn(0, 0));
  }
  if (!total) return false;
  travel /= total;
  if (grips_in_yaw_) now_.twist += twist / total;
  return true;
}

// `slip` is how much further the IMU seems to have moved than was integrated. The others are poles.
void Navigator::correct(const Sample& sample, double dt, const Vector3& slip, double motion,
                        double tilt) {
  now_.gap += slip;
  const Vector3 pull = motion * motion * now_.gap;
  const Vector3 closed = -std::expm1(-2 * motion * dt) * now_.gap;
  now_.velocity += pull * dt;
  now_.position += closed;
  now_.gap -= closed;
  // Gravity takes up the accelerometer's bias: the vertical one, and all if the tilt is known.
  const Vector3 biased(sample.quaternion != nullptr, sample.quaternion != nullptr, 1);
  now_.gravity += std::min(tilt, settings_.tilt) * dt * biased.cwiseProduct(pull);
  if (!sample.quaternion) now_.correction.head<2>() << -pull.y(), pull.x();
  now_.correction *= tilt / kGravity;
}

void Navigator::update(const Sample& sample, double* qpos, double* qvel, double* wrenches) {
  const NavigatorSettings& s = settings_;
  const Vector3 before = now_.rate;
  now_.rate = Vector3(sample.gyroscope) - now_.bias;
  mount(sample);
  if (!now_.started) start(sample);
  const double dt = std::clamp(sample.time - now_.time, 0.0, s.longest_gap);
  now_.time = sample.time;
  now_.age += dt;

  const Vector3 turn = ((before + now_.rate) / 2 + now_.correction) * dt;
  const Quaternion attitude = (Quaternion(now_.attitude) * turn_of(turn)).normalized();
  now_.attitude = attitude;
  const Vector3 force = attitude * Vector3(sample.accelerometer), arm = now_.arm;
  const Vector3 step = (now_.velocity + (force + now_.gravity) * (dt / 2)) * dt;
  now_.velocity += (force + now_.gravity) * dt;
  now_.position += step;
  now_.support -= std::expm1(-dt / kSupportSmoothing) * (force.z() / kGravity - now_.support);
  place();

  const double* used = choose_wrenches(sample, dt);
  const Vector3 velocity = now_.velocity;
  const bool hung = now_.adrift;
  if ((!now_.started || now_.adrift) && stand_still(used)) now_.adrift = 0;
  Vector3 travel;
  const bool stands = follow_feet(used, dt, travel);
  now_.airborne = stands ? 0 : now_.airborne + dt;
  now_.correction.setZero();
  if (stands) {
    // The way that a rope has let it down is no error of the IMU's.
    if (hung) now_.gap.setZero();
    // At first the tilt is the mean of all that was seen, and later it forgets.
    correct(sample, dt, travel - step, s.motion, std::max(s.tilt, 1 / (now_.age + s.alignment)));
    now_.correction.z() = -s.heading * now_.twist;
  } else if (now_.support > 0.5 && (!now_.grounded || now_.airborne > s.longest_flight)) {
    // It hangs, so on the whole its base is at rest.
    now_.grounded = 0;
    now_.adrift = now_.adrift || now_.airborne > s.settling;
    correct(sample, dt, now_.arm - arm - step, s.hanging, s.hanging / 4);
  }
  if (sample.quaternion) {
    const Vector3 up = attitude * up_of(sample.quaternion);
    now_.correction.head<2>() << s.attitude * up.y(), -s.attitude * up.x();
  }
  now_.correction = attitude.conjugate() * now_.correction;
  if (now_.age > 1 / s.tilt) now_.bias -= s.bias * dt * now_.correction;
  // Until it stands, the ground is taken to be under its feet.
  if (!now_.grounded) now_.position.z() = start_[2] - lowest_sole() + now_.arm.z();
  for (const Foot& foot : feet_) now_.grounded = now_.grounded || (now_.started && foot.trust == 1);
  now_.started = 1;

  std::copy_n(mj.qpos, mj.nq, qpos);
  std::copy_n(mj.qvel, mj.nv, qvel);
  std::copy_n(used, 6 * feet(), wrenches);
  Eigen::Map<Vector3>(qpos + 0) = now_.position - now_.arm;
  Eigen::Map<Vector3>(qvel + 0) += now_.velocity - velocity;
}

void Navigator::trim(const Vector3& turn, double most) {
  const Quaternion base(mj.qpos[3], mj.qpos[4], mj.qpos[5], mj.qpos[6]);
  Vector3 trim = now_.trim + base.conjugate() * turn;
  if (trim.norm() > most) trim *= most / trim.norm();
  const Quaternion made = turn_of(base * (trim - now_.trim));
  now_.trim = trim;
  const Vector3 pivot(0, 0, lowest_sole() - now_.arm.z());
  now_.position -= made * pivot - pivot;
  for (Foot& foot : feet_) foot.pose = {made * foot.pose.position, made * foot.pose.rotation};
}

std::vector<double> Navigator::save() const {
  const std::size_t size = feet_.size() * sizeof(Foot);
  std::vector<double> saved((sizeof(Memory) + size) / sizeof(double));
  std::memcpy(saved.data(), &now_, sizeof(Memory));
  std::memcpy(saved.data() + sizeof(Memory) / sizeof(double), feet_.data(), size);
  return saved;
}

void Navigator::recall(const std::vector<double>& saved) {
  if (saved.size() != save().size()) throw std::invalid_argument("not this estimator's memory");
  const double* feet = saved.data() + sizeof(Memory) / sizeof(double);
  std::memcpy(static_cast<void*>(&now_), saved.data(), sizeof(Memory));
  std::memcpy(static_cast<void*>(feet_.data()), feet, feet_.size() * sizeof(Foot));
}

}  // namespace surefoot

// Limits on torques, joints, distances and the zero-moment point.
#include <algorithm>

#include "control/assembly.hpp"
#include "control/laws.hpp"
#include "control/separation.hpp"
#include "control/term.hpp"

namespace surefoot {
namespace {

using Vector2 = Eigen::Vector2d;

class TorqueLimits : public Term {
 public:
  struct Parameters {
    Common common;
    double scale;

    void declare(Fields& f) const { f.add(common).add("scale", scale); }
  };

  TorqueLimits(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec)), count_(sizes.joints) {}
  int max_rows() const override { return count_; }

  void write(Assembly& assembly) override {
    for (int i = 0; i < count_; ++i) {
      const Joint& joint = assembly.joints[i];
      const double least = assembly.least_torque[i], most = assembly.most_torque[i];
      const double limit = p_.scale * joint.torque_limit;
      assembly.add_force_row(joint.dof, std::clamp(-limit, least, most),
                             std::clamp(limit, least, most));
    }
  }

 private:
  const Parameters& p_;
  const int count_;
};

class JointLimits : public Term {
 public:
  struct Parameters {
    Common common;
    Barrier barrier;
    double margin, speed_scale;

    void declare(Fields& f) const {
      f.add(common).add(barrier).add("margin", margin).add("speed_scale", speed_scale);
    }
  };

  struct Item {  // by joint
    double free;

    void declare(Fields& f) const { f.add("free", free); }
  };

  JointLimits(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec, sizes.joints, sizeof(Item))),
        count_(sizes.joints),
        repel_(spec.constants.integer("repel")) {
    const Constants& given = spec.constants;
    const RowMatrix joints = given.matrix("follower_ranges", 2);
    for (int i = 0; i < joints.rows(); ++i) {
      followers_.push_back({given.index("follower_qpos", sizes.nq, i),
                            given.index("follower_dof", sizes.nv, i), joints(i, 0), joints(i, 1)});
    }
    const RowMatrix tendons = given.matrix("tendon_ranges", 2);
    for (int i = 0; i < tendons.rows(); ++i) {
      tendons_.push_back({given.index("tendons", sizes.tendons, i), tendons(i, 0), tendons(i, 1)});
    }
  }
  int max_rows() const override {
    return count_ + static_cast<int>(followers_.size() + tendons_.size());
  }

  void write(Assembly& assembly) override {
    const Arrays& mj = assembly.dynamics.mj;
    const double speed_gain = std::min(kSpeedGain, 0.5 / assembly.dt);
    const Item* item = items<Item>(p_);
    for (const Joint& joint : assembly.joints) {
      const double q = mj.qpos[joint.qpos], v = mj.qvel[joint.dof];
      const auto [lower, upper] = item++->free
                                      ? std::array{-kInfinity, kInfinity}
                                      : p_.barrier.keep_between(q, v, joint.lower, joint.upper,
                                                                p_.margin, repel_, assembly.dt);
      const double speed = p_.speed_scale * joint.velocity_limit;
      const double slowest = speed_gain * (-speed - v), fastest = speed_gain * (speed - v);
      assembly.add_unit_row(joint.dof, std::clamp(lower, slowest, fastest),
                            std::clamp(upper, slowest, fastest));
    }
    for (const Follower& joint : followers_) {
      const auto [lower, upper] =
          p_.barrier.keep_between(mj.qpos[joint.qpos], mj.qvel[joint.dof], joint.lower, joint.upper,
                                  p_.margin, repel_, assembly.dt);
      assembly.add_unit_row(joint.dof, lower, upper);
    }
    for (const Tendon& tendon : tendons_) write_tendon(assembly, tendon);
  }

 private:
  struct Follower {  // a joint that motors move through a coupling or a loop
    int qpos, dof;
    double lower, upper;
  };

  struct Tendon {
    int index;
    double lower, upper;
  };

  // Its length is divided by its longest lever, so that the margin and the rates are a joint's.
  void write_tendon(Assembly& assembly, const Tendon& tendon) const {
    const Arrays& mj = assembly.dynamics.mj;
    const int first = mj.ten_J_rowadr[tendon.index], end = first + mj.ten_J_rownnz[tendon.index];
    double lever = kLeastLever, speed = 0;
    for (int k = first; k < end; ++k) {
      lever = std::max(lever, std::abs(mj.ten_J[k]));
      speed += mj.ten_J[k] * mj.qvel[mj.ten_J_colind[k]];
    }
    double* row = assembly.row({0, mj.nv});
    for (int k = first; k < end; ++k) row[mj.ten_J_colind[k]] = mj.ten_J[k] / lever;
    const auto [lower, upper] = p_.barrier.keep_between(
        mj.ten_length[tendon.index] / lever, speed / lever, tendon.lower / lever,
        tendon.upper / lever, p_.margin, repel_, assembly.dt);
    assembly.add(lower, upper);
  }

  static constexpr double kSpeedGain = 150;  // 1/s
  static constexpr double kLeastLever = 1e-4;
  std::vector<Follower> followers_;
  std::vector<Tendon> tendons_;
  const Parameters& p_;
  const int count_;
  const bool repel_;
};

// Keeps pairs of bodies apart, given their nearest points.
class Separation : public Term {
 public:
  struct Parameters {
    Common common;
    Barrier barrier;
    double margin, count;

    void declare(Fields& f) const {
      f.add(common).add(barrier).add("margin", margin).add("count", count);
    }
  };

  struct Item {  // by pair
    double index, bodies[2], points[6], normal[3], distance, velocity[3];

    void declare(Fields& f) const {
      f.add("index", index).add("bodies", bodies).add("points", points).add("normal", normal);
      f.add("distance", distance).add("velocity", velocity);
    }
  };

  Separation(const TermSpec& spec, const Sizes& sizes)
      : bodies_(sizes.bodies),
        capacity_(spec.constants.integer("most_pairs")),
        repel_(spec.constants.integer("repel")),
        p_(bind<Parameters>(spec, capacity_, sizeof(Item))) {}
  int max_rows() const override { return capacity_; }

  void write(Assembly& assembly) override {
    for (int i = 0; i < capacity_ && i < p_.count; ++i) {
      const Item& pair = items<Item>(p_)[i];
      const auto body = [&](int side) {
        return std::clamp(static_cast<int>(pair.bodies[side]), 0, bodies_ - 1);
      };
      const Separating motion(assembly.dynamics, {body(0), body(1)},
                              {Vector3(pair.points), Vector3(pair.points + 3)},
                              Vector3(pair.normal), Vector3(pair.velocity));
      const double room = pair.distance - p_.margin;
      motion.write(assembly, p_.barrier.keep_positive(room, motion.speed, repel_, assembly.dt));
    }
  }

 private:
  const int bodies_, capacity_;
  const bool repel_;
  const Parameters& p_;
};

// Keeps each pair of frames within its longest distance.
class Distances : public Term {
 public:
  struct Parameters {
    Common common;
    Barrier barrier;

    void declare(Fields& f) const { f.add(common).add(barrier); }
  };

  Distances(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec)), longest_(spec.constants.numbers("longest")) {
    for (std::size_t i = 0; i < 2 * longest_.size(); ++i) {
      frames_.push_back(spec.constants.frame("frame" + std::to_string(i), sizes.bodies));
    }
  }
  int max_rows() const override { return static_cast<int>(longest_.size()); }

  void write(Assembly& assembly) override {
    const Dynamics& dynamics = assembly.dynamics;
    for (int i = 0; i < max_rows(); ++i) {
      const int root = frames_[2 * i].body, end = frames_[2 * i + 1].body;
      const Vector3 from = dynamics.pose(frames_[2 * i]).position;
      const Vector3 to = dynamics.pose(frames_[2 * i + 1]).position;
      const double length = std::max((to - from).norm(), kShortest);
      const Vector3 along = (to - from) / length;
      const Vector3 velocity = (dynamics.twist(end, to) - dynamics.twist(root, from)).head<3>();
      const Vector3 coasting = (dynamics.drift(end, to) - dynamics.drift(root, from)).head<3>();
      const double speed = along.dot(velocity);
      const double drift = along.dot(coasting) + (velocity.squaredNorm() - speed * speed) / length;
      double* row = assembly.row({0, assembly.nv});
      dynamics.add_force(end, to, along, row);
      dynamics.add_force(root, from, -along, row);
      const double most =
          -p_.barrier.keep_positive(longest_[i] - length, -speed, false, assembly.dt);
      assembly.add(-kInfinity, most - drift);
    }
  }

 private:
  static constexpr double kShortest = 1e-9;  // m: frames that coincide give no direction
  const Parameters& p_;
  const std::vector<double> longest_;
  std::vector<Frame> frames_;  // two for each pair
};

// The counter-clockwise convex hull, by Andrew's monotone chain. Sorts `points`.
void convex_hull(std::vector<Vector2>& points, std::vector<Vector2>& hull) {
  std::sort(points.begin(), points.end(), [](const Vector2& a, const Vector2& b) {
    return a.x() != b.x() ? a.x() < b.x() : a.y() < b.y();
  });
  hull.clear();
  const auto chain = [&](auto begin, auto end) {
    const std::size_t start = hull.size();
    for (auto point = begin; point != end; ++point) {
      while (hull.size() >= start + 2) {
        const Vector2 a = hull.back() - hull[hull.size() - 2], b = *point - hull.back();
        if (a.x() * b.y() - a.y() * b.x() > 0) break;
        hull.pop_back();
      }
      hull.push_back(*point);
    }
    hull.pop_back();
  };
  chain(points.begin(), points.end());
  chain(points.rbegin(), points.rend());
}

// Keeps the ZMP of the upward contacts inside their hull, or inside a given zone.
class ZmpLimits : public Term {
 public:
  struct Parameters {
    Common common;
    double margin;

    void declare(Fields& f) const { f.add(common).add("margin", margin); }
  };

  ZmpLimits(const TermSpec& spec, const Sizes&) : p_(bind<Parameters>(spec)) {
    capacity_ = spec.constants.integer("most_edges");
    zone_ = spec.constants.matrix("zone", 2);
    points_.reserve(capacity_);
    hull_.reserve(2 * capacity_);
  }
  int max_rows() const override { return capacity_; }

  void write(Assembly& assembly) override {
    double height = 0;
    points_.clear();
    for (const Touch& touch : assembly.touches) {
      if (!touch.faces_up()) continue;
      for (const Vector3& corner : touch.corners) {
        points_.push_back(corner.head<2>());
        height += corner.z();
      }
    }
    if (points_.empty() || !std::isfinite(height)) return;
    height /= points_.size();
    if (zone_.rows() > 0) points_.clear();
    for (int i = 0; i < zone_.rows(); ++i) points_.push_back(zone_.row(i));
    convex_hull(points_, hull_);
    if (hull_.size() < 3) return;
    Vector3 middle(0, 0, height);
    for (const Vector2& point : points_) middle.head<2>() += point / points_.size();
    for (std::size_t i = 0; i < hull_.size(); ++i) {
      write_edge(assembly, hull_[i], hull_[(i + 1) % hull_.size()], middle);
    }
  }

 private:
  // The ground's moment about the edge, moved in by the margin, must be that of a push from inside
  // it.
  void write_edge(Assembly& assembly, const Vector2& from, const Vector2& to,
                  const Vector3& middle) {
    const Vector2 outward = Vector2(to.y() - from.y(), from.x() - to.x()).normalized();
    const double distance = outward.dot(from - middle.head<2>());
    // A margin that left no zone could be met only by taking all weight off the ground.
    const double reach = std::max(distance - p_.margin, 0.05 * distance);
    const Vector3 along(outward.y(), -outward.x(), 0);
    const Vector3 on_edge = middle + reach * Vector3(outward.x(), outward.y(), 0);
    double* row = assembly.row();
    for (const Touch& touch : assembly.touches) {
      if (touch.faces_up()) touch.add_moment_to(row, along, on_edge);
    }
    assembly.add(-kInfinity, 0);
  }

  const Parameters& p_;
  int capacity_;
  RowMatrix zone_;
  std::vector<Vector2> points_, hull_;
};

}  // namespace

std::vector<Kind> limit_kinds() {
  return {Kind::of<TorqueLimits>("torque_limits"), Kind::of<JointLimits>("joint_limits"),
          Kind::of<Separation>("separation"), Kind::of<Distances>("distances"),
          Kind::of<ZmpLimits>("zmp_limits")};
}

}  // namespace surefoot

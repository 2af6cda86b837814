// Keeps the robot's own shapes apart.
//
// What it remembers between ticks only spares work: bounds that show a pair to be harmless. The
// rows depend on the present state alone, so a copy or a replay writes the same ones.
#include <algorithm>

#include "control/convex.hpp"
#include "control/laws.hpp"
#include "control/separation.hpp"
#include "control/term.hpp"

namespace surefoot {
namespace {

class SelfCollision : public Term {
 public:
  struct Parameters {
    Common common;
    Barrier barrier;
    double margin, reach, count;

    void declare(Fields& f) const {
      f.add(common).add(barrier).add("margin", margin).add("reach", reach).add("count", count);
    }
  };

  struct Item {  // by row: the pair that it was written for
    double index;

    void declare(Fields& f) const { f.add("index", index); }
  };

  SelfCollision(const TermSpec& spec, const Sizes& sizes)
      : capacity_(spec.constants.integer("most_pairs")),
        repel_(spec.constants.integer("repel")),
        p_(bind<Parameters>(spec, capacity_, sizeof(Item))) {
    const Constants& given = spec.constants;
    const RowMatrix points = given.matrix("points", 3);
    const int shapes = static_cast<int>(given.numbers("bodies").size());
    for (int i = 0, first = 0; i < shapes; ++i) {
      const int count = given.index("counts", static_cast<int>(points.rows()) - first + 1, i);
      if (count == 0 || count > Hull::kMostPoints)
        throw std::invalid_argument("a shape has no points, or too many");
      Shape& shape = shapes_.emplace_back();
      shape.body = given.index("bodies", sizes.bodies, i);
      shape.radius = given.numbers("radii").at(i);
      shape.centre = points.middleRows(first, count).colwise().mean();
      shape.points.resize((count + kLane - 1) / kLane * kLane, 3);
      for (int row = 0; row < shape.points.rows(); ++row) {
        shape.points.row(row) = points.row(first + row % count) - shape.centre.transpose();
      }
      shape.extent = shape.points.rowwise().norm().maxCoeff();
      first += count;
    }
    for (Shape& shape : shapes_) shape.hull = {&shape.points, Vector3::Zero(), Matrix3::Zero()};
    const std::vector<double>& margins = given.numbers("most_margins");
    for (int i = 0; i < static_cast<int>(margins.size()); ++i) {
      pairs_.push_back(
          {given.index("pairs", shapes, 2 * i), given.index("pairs", shapes, 2 * i + 1)});
      details_.push_back({margins[i], {}});
    }
    found_.reserve(2 * pairs_.size());
  }
  int max_rows() const override { return capacity_; }

  void write(Assembly& assembly) override {
    move_shapes(assembly.dynamics);
    found_.clear();
    const double far = p_.margin + p_.reach;
    for (int index = 0; index < static_cast<int>(pairs_.size()); ++index) {
      Pair& pair = pairs_[index];
      pair.least -= shapes_[pair.first].moved + shapes_[pair.second].moved;
      if (!(pair.least > far)) examine(assembly, index);
    }
    if (static_cast<int>(found_.size()) > capacity_) {
      std::stable_sort(found_.begin(), found_.end(),
                       [](const Found& a, const Found& b) { return a.room < b.room; });
      found_.resize(capacity_);
    }
    Item* row = const_cast<Item*>(items<Item>(p_));
    for (const Found& each : found_) {
      const Separating motion = separating(assembly, each.index, each.where);
      motion.write(assembly, least_acceleration(assembly, each.room, motion.speed));
      row++->index = each.index;
    }
    p_.count = static_cast<double>(found_.size());
  }

 private:
  // A pair that may still close with this share of `braking` needs no row yet.
  static constexpr double kHarmless = 0.25;
  static constexpr double kDoubt = 1e-4;     // m: more than a search depends on where it starts
  static constexpr double kTilt = 0.05;      // rad: sides that are nearer to parallel get two rows
  static constexpr double kDistinct = 0.25;  // of a shape's extent, between those rows' points

  // All within `radius` of a hull.
  struct Shape {
    int body;
    double radius, extent, moved;
    Vector3 centre;
    Hull::Points points;
    Hull hull;
    Vector6 twist;

    Vector3 velocity(const Vector3& point) const {
      return twist.head<3>() + twist.tail<3>().cross(point - hull.origin);
    }
  };
  struct Pair {
    int first, second;
    double least = -kInfinity;  // a bound on the distance
  };
  struct Detail {
    double most_margin;
    Witnesses witnesses;
  };
  struct Found {
    int index;
    double room;
    Nearest where;
  };

  void move_shapes(const Dynamics& dynamics) {
    for (Shape& shape : shapes_) {
      const Matrix3 axes = Matrix3(dynamics.mj.xmat + 9 * shape.body).transpose();
      const Vector3 origin = Vector3(dynamics.mj.xpos + 3 * shape.body) + axes * shape.centre;
      shape.moved =
          (origin - shape.hull.origin).norm() + shape.extent * (axes - shape.hull.axes).norm();
      shape.hull.origin = origin;
      shape.hull.axes = axes;
      shape.twist = dynamics.twist(shape.body, origin);
    }
  }

  double least_acceleration(const Assembly& assembly, double room, double speed) const {
    return p_.barrier.keep_positive(room, speed, repel_, assembly.dt);
  }

  bool harmless(const Assembly& assembly, double room, double speed) const {
    return room > p_.reach || (room > 0 && least_acceleration(assembly, room, speed) <
                                               -kHarmless * p_.barrier.braking);
  }

  Separating separating(const Assembly& assembly, int index, const Nearest& where) const {
    const Pair& pair = pairs_[index];
    return {assembly.dynamics,
            {shapes_[pair.first].body, shapes_[pair.second].body},
            {where.points[0], where.points[1]},
            where.normal,
            Vector3::Zero()};
  }

  // Tries ever dearer bounds on the distance, and last measures it afresh.
  void examine(const Assembly& assembly, int index) {
    Pair& pair = pairs_[index];
    Detail& detail = details_[index];
    const Shape &a = shapes_[pair.first], &b = shapes_[pair.second];
    const Vector3 apart = a.hull.origin - b.hull.origin, spin = b.twist.tail<3>();
    const double radii = a.radius + b.radius, margin = std::min(p_.margin, detail.most_margin);
    const double fastest = (a.twist.head<3>() - b.twist.head<3>() - spin.cross(apart)).norm() +
                           (a.twist.tail<3>() - spin).norm() * a.extent;
    const auto clears = [&](double distance) {
      if (!(pair.least > distance)) pair.least = distance;
      return harmless(assembly, pair.least - margin, -fastest);
    };
    if (clears(apart.norm() - a.extent - b.extent - radii)) return;
    const Nearest guess = nearest(a.hull, b.hull, &detail.witnesses);
    pair.least = guess.distance - radii - kDoubt;
    const double speed =
        guess.normal.dot(a.velocity(guess.points[0]) - b.velocity(guess.points[0]));
    if (harmless(assembly, pair.least - margin, speed - kDoubt * p_.barrier.rate)) return;
    const Nearest where = nearest(a.hull, b.hull);
    const auto keep = [&](const Nearest& each) {
      const double room = each.distance - radii - margin;
      if (harmless(assembly, room, separating(assembly, index, each).speed)) return false;
      found_.push_back({index, room, each});
      return true;
    };
    Nearest other;
    if (keep(where) && far_end(a, b, where, other)) keep(other);
  }

  // Two flat sides have no one nearest point: it jumps from end to end. A tilt finds the other.
  static bool far_end(const Shape& a, const Shape& b, const Nearest& near, Nearest& far) {
    const Vector3 middle = (a.extent < b.extent ? a : b).hull.origin;
    const Vector3 hinge = near.normal.cross(middle - near.points[0]);
    const double distinct = kDistinct * std::min(a.extent, b.extent);
    if (!(near.distance > 0 && distinct > 0 && hinge.norm() > distinct)) return false;
    const Matrix3 tilt = Eigen::AngleAxisd(kTilt, hinge.normalized()).toRotationMatrix();
    const Vector3 lifted = a.hull.origin + kTilt * a.extent * near.normal;
    far = nearest({&a.points, lifted, tilt * a.hull.axes}, b.hull);
    far.points[0] = a.hull.origin + tilt.transpose() * (far.points[0] - lifted);
    far.normal = near.normal;
    far.distance = near.normal.dot(far.points[0] - far.points[1]);
    return (far.points[0] - near.points[0]).norm() > distinct;
  }

  const int capacity_;
  const bool repel_;
  Parameters& p_;
  std::vector<Shape> shapes_;
  std::vector<Pair> pairs_;
  std::vector<Detail> details_;  // by pair
  std::vector<Found> found_;
};

}  // namespace

std::vector<Kind> collision_kinds() { return {Kind::of<SelfCollision>("self_collision")}; }

}  // namespace surefoot

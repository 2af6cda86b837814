// A point, line or surface of the robot that rests on the world.
#pragma once

#include "control/assembly.hpp"
#include "control/term.hpp"

namespace surefoot {

class Contact : public Term {
 public:
  struct Parameters {
    Common common;
    double damping, min_force, max_force;
    double normal[3];    // of the world's surface; zero to use the frame's own z axis
    double velocity[6];  // of the world's surface

    void declare(Fields& f) const {
      f.add(common).add("damping", damping).add("min_force", min_force).add("max_force", max_force);
      f.add("normal", normal).add("velocity", velocity);
    }
  };

  Contact(const TermSpec& spec, const Sizes& sizes);
  // Among the contacts of its stack.
  void set_index(int index) { index_ = index; }

  // The rows that keep it still, one for each unknown of its wrench. Also fills in its Touch.
  int max_rows() const override { return static_cast<int>(basis_.cols()); }
  void write(Assembly& assembly) override;

  // The rows that keep its wrench in the cone, and its normal force within bounds. They never
  // change, so they are written only where they have moved. Call it on every tick, enabled or not.
  int max_cone_rows() const { return static_cast<int>(faces_.rows()) + 1; }
  void write_cone(Assembly& assembly);

  int corner_count() const { return static_cast<int>(corners_.rows()); }
  const RowMatrix& scale() const { return scale_; }

 private:
  Matrix3 axes(const Matrix3& rotation) const;

  const Parameters& p_;
  int index_ = 0;
  Frame frame_;
  double radius_;
  std::pair<int, int> cone_place_{-1, -1};  // its first row and first unknown on the last tick
  RowMatrix basis_, scale_, faces_, corners_;
};

}  // namespace surefoot

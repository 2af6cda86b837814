// The names of a term's parameters, by which Python finds them in its array of doubles.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "control/laws.hpp"

namespace surefoot {

class Fields;

// Every term's parameters begin with these.
struct Common {
  double enabled, weight;

  void declare(Fields& f) const;
};

// By name: the first index, and the one after the last.
using Places = std::map<std::string, std::pair<int, int>>;

// The members of a struct of doubles, which names them in its method `declare`.
class Fields {
 public:
  template <class Struct>
  static Fields of() {
    Fields fields;
    if constexpr (!std::is_empty_v<Struct>) {
      const Struct sample{};
      fields.first_ = reinterpret_cast<const double*>(&sample);
      sample.declare(fields);
      if (fields.size * sizeof(double) != sizeof(Struct)) {
        throw std::logic_error("a term has a parameter without a name");
      }
    }
    return fields;
  }

  Fields& add(const char* name, const double& member) { return add(name, &member, 1); }
  template <int N>
  Fields& add(const char* name, const double (&member)[N]) {
    return add(name, member, N);
  }
  Fields& add(const Common& c) { return add("enabled", c.enabled).add("weight", c.weight); }
  Fields& add(const Gains& g) {
    return add("stiffness", g.stiffness).add("damping", g.damping).add("max_speed", g.max_speed);
  }
  Fields& add(const Barrier& b) {
    return add("rate", b.rate).add("braking", b.braking).add("return_speed", b.return_speed);
  }

  Places places;
  int size = 0;

 private:
  Fields& add(const char* name, const double* member, int count);

  const double* first_ = nullptr;
};

// A term's array holds its `Parameters`, then one `Item` for each of its joints, pairs or rows.
struct Layout {
  Fields parameters, item;
};

}  // namespace surefoot

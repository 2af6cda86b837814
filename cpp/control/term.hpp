// A term is the native half of a task, limit or contact: it writes rows on each tick.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "control/dynamics.hpp"
#include "control/joints.hpp"
#include "control/layout.hpp"

namespace surefoot {

class Assembly;

// What is fixed in a term, by name.
class Constants {
 public:
  void set(const std::string& name, std::vector<double> values);

  const std::vector<double>& numbers(const char* name) const;
  double number(const char* name) const { return numbers(name).at(0); }
  int integer(const char* name) const { return static_cast<int>(number(name)); }
  // One of the integers under this name, which must be in [0, count).
  int index(const char* name, int count, int which = 0) const;
  RowMatrix matrix(const char* name, int columns) const;
  // From `<name>_body`, `<name>_offset` and `<name>_rotation`.
  Frame frame(const std::string& name, int bodies) const;

 private:
  std::map<std::string, std::vector<double>> values_;
};

// An array that Python shares with the core. The pointer keeps it alive.
struct SharedArray {
  std::shared_ptr<double> data;
  int size = 0;
};

// Python describes a term by its kind, its constants, and an array of parameters that it may
// rewrite between ticks.
struct TermSpec {
  std::string kind;
  Constants constants;
  SharedArray parameters;
};

// The sizes that a term is built for.
struct Sizes {
  int nq, nv, bodies, joints, contacts, tendons;
};

class Term {
 public:
  struct Item {};  // hidden by the terms that have items

  virtual ~Term() = default;

  virtual int max_rows() const = 0;
  virtual void write(Assembly& assembly) = 0;

  const Common& common() const { return *reinterpret_cast<const Common*>(parameters()); }
  const double* parameters() const { return parameters_.data.get(); }
  int parameter_count() const { return parameters_.size; }

 protected:
  // The array as the term's own struct, which `count` items of `item_bytes` must follow.
  template <class Parameters>
  Parameters& bind(const TermSpec& spec, int count = 0, std::size_t item_bytes = 0) {
    return *reinterpret_cast<Parameters*>(adopt(spec, sizeof(Parameters) + count * item_bytes));
  }
  template <class Each, class Parameters>
  static const Each* items(const Parameters& parameters) {
    return reinterpret_cast<const Each*>(&parameters + 1);
  }

 private:
  double* adopt(const TermSpec& spec, std::size_t bytes);

  SharedArray parameters_;
};

// A class of term, under the name by which Python asks for it.
struct Kind {
  template <class T>
  static Kind of(const char* name) {
    const auto make = [](const TermSpec& spec, const Sizes& sizes) -> Term* {
      return new T(spec, sizes);
    };
    return {name, &Fields::of<typename T::Parameters>, &Fields::of<typename T::Item>, make};
  }

  const char* name;
  Fields (*parameters)();
  Fields (*item)();
  Term* (*make)(const TermSpec&, const Sizes&);
};

std::vector<Kind> motion_kinds();
std::vector<Kind> limit_kinds();
std::vector<Kind> general_kinds();
std::vector<Kind> collision_kinds();
std::vector<Kind> observer_kinds();

Layout layout_of(const std::string& kind);
std::unique_ptr<Term> make_term(const TermSpec& spec, const Sizes& sizes);

}  // namespace surefoot

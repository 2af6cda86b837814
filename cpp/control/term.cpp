#include "control/term.hpp"

#include "control/contact.hpp"

namespace surefoot {
namespace {

Kind find_kind(const std::string& name) {
  if (name == "contact") return Kind::of<Contact>("contact");
  for (auto kinds : {motion_kinds, limit_kinds, general_kinds, collision_kinds, observer_kinds}) {
    for (const Kind& kind : kinds()) {
      if (name == kind.name) return kind;
    }
  }
  throw std::invalid_argument("unknown kind of term: " + name);
}

}  // namespace

void Common::declare(Fields& f) const { f.add(*this); }

Fields& Fields::add(const char* name, const double* member, int count) {
  const int start = static_cast<int>(member - first_);
  size += count * places.insert({name, {start, start + count}}).second;
  return *this;
}

void Constants::set(const std::string& name, std::vector<double> values) {
  values_[name] = std::move(values);
}

const std::vector<double>& Constants::numbers(const char* name) const {
  const auto found = values_.find(name);
  if (found != values_.end()) return found->second;
  throw std::invalid_argument(std::string("a term lacks its constant ") + name);
}

int Constants::index(const char* name, int count, int which) const {
  const double value = numbers(name).at(which);
  if (value >= 0 && value < count) return static_cast<int>(value);
  throw std::out_of_range(std::string("a term's constant is out of range: ") + name);
}

RowMatrix Constants::matrix(const char* name, int columns) const {
  const std::vector<double>& values = numbers(name);
  if (columns < 1 || values.size() % columns != 0) {
    throw std::invalid_argument(std::string("a term's constant has the wrong size: ") + name);
  }
  RowMatrix result(values.size() / columns, columns);
  std::copy(values.begin(), values.end(), result.data());
  return result;
}

Frame Constants::frame(const std::string& name, int bodies) const {
  const auto &offset = numbers((name + "_offset").c_str()),
             &rotation = numbers((name + "_rotation").c_str());
  Frame result;
  result.body = index((name + "_body").c_str(), bodies);
  for (int i = 0; i < 3; ++i) result.offset[i] = offset.at(i);
  for (int i = 0; i < 9; ++i) result.rotation(i / 3, i % 3) = rotation.at(i);
  return result;
}

double* Term::adopt(const TermSpec& spec, std::size_t bytes) {
  if (spec.parameters.size * sizeof(double) != bytes) {
    throw std::invalid_argument("wrong number of parameters for a term of kind " + spec.kind);
  }
  parameters_ = spec.parameters;
  return parameters_.data.get();
}

Layout layout_of(const std::string& kind) {
  if (kind == "common") return {Fields::of<Common>(), {}};
  const Kind found = find_kind(kind);
  return {found.parameters(), found.item()};
}

std::unique_ptr<Term> make_term(const TermSpec& spec, const Sizes& sizes) {
  return std::unique_ptr<Term>(find_kind(spec.kind).make(spec, sizes));
}

}  // namespace surefoot

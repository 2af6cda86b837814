#include "bindings/bindings.hpp"

// The extra step expands the name before NB_MODULE pastes it.
#define SUREFOOT_NAMED_MODULE(name, variable) NB_MODULE(name, variable)

SUREFOOT_NAMED_MODULE(SUREFOOT_MODULE, module) {
  nanobind::set_leak_warnings(false);
  surefoot::bind_hierarchy(module);
  surefoot::bind_parameters(module);
  surefoot::bind_dynamics(module);
  surefoot::bind_stack(module);
  surefoot::bind_estimation(module);
  surefoot::bind_vectors(module);
  surefoot::bind_supervision(module);
}

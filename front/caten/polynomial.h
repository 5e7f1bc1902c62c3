// An integer value as a sum of products, in which offsets and loop bounds are compared.
#pragma once

#include <map>

#include "aasm/graph/value.h"

namespace catenc::front::caten {

// The coefficient of each product of nodes, which are in ascending order. None is 0.
using Polynomial = std::map<aasm::Nodes, std::int64_t>;

// As in C, arithmetic on int and wider types is taken not to overflow.
Polynomial expand(aasm::Value x);

// sum + times * other
Polynomial plus(Polynomial sum, const Polynomial& other, std::int64_t times = 1);
Polynomial times(const Polynomial& a, const Polynomial& b);

// Anything larger is no offset of a loop nest, and `expand` leaves it as one factor.
bool is_small(const Polynomial& p);

// As an i64.
aasm::Value value_of(aasm::Graph& graph, const Polynomial& p);

// p = rest + slope * variable, with each factor that is the variable itself taken out once.
struct Linear {
  Polynomial rest;
  Polynomial slope;
};
Linear linear_in(const Polynomial& p, aasm::NodeId variable);

bool varies_with(const aasm::Graph& graph, const Polynomial& p, aasm::NodeId variable);

}  // namespace catenc::front::caten

// The region of a reduce, a sort or a scatter as a formula on scalars. It refers to neither the
// module nor the graph, so a reducer can keep it, and apply it during lowering.
#pragma once

#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// What region 0 of the site gives for variables: argument k is the Var with identity k. The results
// hold no Call, because a reducer builds its nodes after the program's calls have been expanded.
struct RegionResults {
  Values variables;
  Values results;
};
RegionResults run_on_variables(Site& site);

class Formula {
 public:
  // Fails unless the values are elementwise in those variables and in constants.
  Formula(const Site& site, const Values& results);

  Values operator()(const Values& arguments) const;

 private:
  struct Instruction {
    aasm::Op op;
    DType type;
    std::uint64_t imm;
    Integers operands;  // earlier instructions
  };

  std::vector<Instruction> instructions_;
  Integers results_;
};

}  // namespace catenc::front::stablehlo

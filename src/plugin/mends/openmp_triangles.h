// Clang 22 runs a collapsed nest whose inner bounds depend on an outer variable as the rectangle
// around it, and skips the iterations that lie outside. It takes lastprivate values from the thread
// that has the rectangle's last iteration, which may be one of those. It also gives the inner
// loop's variable the value that it would end with in the rectangle. And its test of whether the
// nest has any iteration can pass for an empty one, whose size then wraps around.
//
// For lastprivate, this mend has that thread run the nest's true last iteration, in place of the
// thread that it was dealt to. No program can tell, since such a nest cannot have a schedule.
#pragma once

#include "plugin/openmp/builder.h"
#include "plugin/openmp/directives.h"

namespace ferry {

class Triangles : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  void mend(OMPExecutableDirective &directive) override {
    auto *nest = dyn_cast<OMPLoopDirective>(&directive);
    if (!nest || llvm::none_of(nest->finals_conditions(), [](Expr *test) { return test; }))
      return;
    for (const OMPLinearClause *clause : nest->getClausesOfKind<OMPLinearClause>())
      refuse(clause->getBeginLoc(), "clang 22 miscounts a linear variable in a non-rectangular "
                                    "loop nest; compute it from the loops' variables");
    Builder build(context(), nest->getBeginLoc());
    SmallVector<ForStmt *> loops = loops_of(*nest);
    if (!llvm::is_contained(loops, nullptr)) {
      mend_emptiness_test(build, *nest, loops);
      mend_final_values(build, *nest, loops);
    }
    if (nest->hasClausesOfKind<OMPLastprivateClause>())
      move_last_iteration(build, *nest);
  }

  // A loop over a range is null.
  static SmallVector<ForStmt *> loops_of(OMPLoopDirective &nest) {
    SmallVector<ForStmt *> loops;
    OMPLoopBasedDirective::doForAllLoops(nest.getRawStmt(), true, nest.getLoopsNumber(),
                                         [&](unsigned, Stmt *loop) {
                                           loops.push_back(dyn_cast<ForStmt>(loop));
                                           return false;
                                         });
    return loops;
  }

  // Only a derived class may name the protected member.
  struct Access : OMPLoopDirective {
    static constexpr auto set_emptiness_test = &Access::setPreCond;
  };

  // The new test runs the nest up to its first iteration. While it does, clang keeps the variables
  // that are listed as dependent in temporaries.
  void mend_emptiness_test(const Builder &build, OMPLoopDirective &nest,
                           ArrayRef<ForStmt *> loops) const {
    VarDecl *variable = build.variable("is_empty", context().LongLongTy);
    Expr *is_empty = build.refer_to(variable);
    Stmt *search = build.assign(is_empty, build.number(0));
    for (size_t i = loops.size(); i-- > 0;) {
      Expr *goes_on = build.apply(is_empty, BO_LAnd, loops[i]->getCond());
      search = build.loop(nest.inits()[i], goes_on, loops[i]->getInc(), search);
    }
    Expr *test = build.value_of({build.declare(variable, build.number(1)), search,
                                 build.apply(is_empty, BO_EQ, build.number(0))});
    (nest.*Access::set_emptiness_test)(test);
    llvm::copy(nest.counters(), writable(nest.dependent_counters()).begin());
  }

  // An inner variable that outlives its loop gets its value from a run of the nest with no body.
  static void mend_final_values(const Builder &build, OMPLoopDirective &nest,
                                ArrayRef<ForStmt *> loops) {
    for (size_t inner = 0; inner < loops.size(); inner++) {
      if (!nest.finals_conditions()[inner] || isa<DeclStmt>(loops[inner]->getInit()))
        continue;
      Stmt *empty_run = build.block({});
      for (size_t i = inner + 1; i-- > 0;)
        empty_run = build.loop(nest.inits()[i], loops[i]->getCond(), loops[i]->getInc(), empty_run);
      writable(nest.finals())[inner] = build.value_of({empty_run, build.number(0)});
    }
  }

  // Sets the loops' variables for one iteration of the rectangle, and tells whether it is inside.
  static Expr *go_to(const Builder &build, OMPLoopDirective &nest, Expr *iteration) {
    SmallVector<Stmt *> steps = {build.assign(nest.getIterationVariable(), iteration)};
    llvm::append_range(steps, nest.updates());
    Expr *is_inside = build.number(1);
    for (Expr *test : nest.finals_conditions())
      if (test)
        is_inside = build.apply(is_inside, BO_LAnd, test);
    steps.push_back(is_inside);
    return build.value_of(steps);
  }

  // Replaces the test of whether an iteration runs. The last of the rectangle searches backwards
  // for one that is inside. Any other runs only if a later one is inside too.
  void move_last_iteration(const Builder &build, OMPLoopDirective &nest) const {
    VarDecl *variables[] = {build.variable("own", context().LongLongTy),
                            build.variable("distance", context().LongLongTy),
                            build.variable("runs", context().LongLongTy)};
    Expr *own = build.refer_to(variables[0]);
    Expr *distance = build.refer_to(variables[1]);
    Expr *runs = build.refer_to(variables[2]);
    Expr *zero = build.number(0), *one = build.number(1), *two = build.number(2);

    auto search = [&](Expr *start, Expr *limit, BinaryOperatorKind direction, Expr *next) {
      Expr *goes_on =
          build.apply(build.apply(runs, BO_EQ, zero), BO_LAnd, build.apply(distance, BO_LE, limit));
      Expr *tried = go_to(build, nest, build.apply(own, direction, distance));
      return build.loop(build.assign(distance, start), goes_on, build.assign(distance, next),
                        build.assign(runs, tried));
    };
    Expr *left = build.apply(nest.getLastIteration(), BO_Sub, own);
    Expr *by_one = build.apply(distance, BO_Add, one);
    Stmt *find_last = search(zero, own, BO_Sub, by_one);
    // Doubling the distance nearly always finds a later one, without walking to the end of the row.
    Stmt *find_later = build.block({search(one, left, BO_Add, build.apply(distance, BO_Mul, two)),
                                    search(one, left, BO_Add, by_one), go_to(build, nest, own)});
    Stmt *choice = build.branch(build.apply(left, BO_EQ, zero), find_last,
                                build.branch(go_to(build, nest, own), find_later, nullptr));
    Expr *test = build.value_of(
        {build.declare(variables[0], nest.getIterationVariable()),
         build.declare(variables[1], zero), build.declare(variables[2], zero), choice,
         build.assign(nest.getIterationVariable(), own), build.as_number(runs)});

    MutableArrayRef<Expr *> tests = writable(nest.finals_conditions());
    llvm::fill(tests, nullptr);
    tests.back() = test;
  }
};

const Registration<Triangles> triangles;

} // namespace ferry

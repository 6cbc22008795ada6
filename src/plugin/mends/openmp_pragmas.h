// Rewrites the OpenMP pragmas that clang 22 compiles wrongly, into others that mean the same. This
// happens on their tokens, because clang decides what a region captures while it parses. The host's
// pass and the device's rewrite a target region alike, so they agree on its variables.
#pragma once

#include "plugin/openmp/metadirective.h"
#include "plugin/openmp/omitted_lengths.h"

#include <clang/Lex/Pragma.h>

namespace ferry {

class PragmaRewriter {
public:
  TokenWriter out;
  static inline bool has_mappers = false; // the file has declared one

  PragmaRewriter(Preprocessor &preprocessor, SourceLocation where, bool in_target)
      : out(preprocessor, where), preprocessor(preprocessor), where(where), in_target(in_target) {}

  // Whether `write` must be given the pragma's statement.
  static bool needs_statement(const Pragma &pragma, bool in_target) {
    return pragma.has_statement() &&
           (pragma.kind == llvm::omp::OMPD_metadirective || conditional_nowait(pragma) ||
            (in_target && pragma.kind == llvm::omp::OMPD_task));
  }

  void write(const Pragma &pragma, TokenRange statement) {
    if (const Phrase *clause = unparsable_clause(pragma)) {
      refuse(clause->whole[0],
             "clang 22 does not implement the '" + clause->name + "' clause on this directive");
      out << statement;
    } else if (pragma.kind == llvm::omp::OMPD_metadirective) {
      write_metadirective(pragma, statement);
    } else if (const Phrase *nowait = conditional_nowait(pragma)) {
      write_nowait(pragma, *nowait, statement);
    } else if (pragma.kind == llvm::omp::OMPD_target_update && out.language().OpenMP >= 50) {
      TokenWriter line = writer();
      line << pragma.name;
      for (const Phrase &clause : pragma.clauses)
        write_with_lengths(line, clause);
      out.add_pragma(line.tokens);
      out << statement;
    } else if (scans_with_buffer(pragma)) {
      write_scan(pragma);
      out << statement;
    } else if (on_device() && llvm::any_of(pragma.clauses, is_conditional)) {
      write_in_order(pragma);
      out << statement;
    } else {
      out.add_pragma(with_result_maps(pragma));
      if (in_target && pragma.kind == llvm::omp::OMPD_task)
        let_task_capture_globals(statement);
      out << statement;
    }
  }

private:
  Preprocessor &preprocessor;
  SourceLocation where;
  bool in_target;

  bool on_device() const { return in_target || out.language().OpenMPIsTargetDevice; }

  TokenWriter writer() const { return {preprocessor, where}; }

  void refuse(const Token &token, const Twine &message) const {
    DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
    diagnostics.Report(token.getLocation(),
                       diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << message.str();
  }

  // Clang knows these names but does not read past them, so it reports them for ever.
  static const Phrase *unparsable_clause(const Pragma &pragma) {
    static const StringRef names[] = {
        "adjust_args", "append_args",   "apply",           "collector",
        "combiner",    "counts",        "device_safesync", "graph_id",
        "graph_reset", "inbranch",      "indirect",        "induction",
        "inductor",    "init_complete", "initializer",     "interop",
        "link",        "local",         "memscope",        "notinbranch",
        "otherwise",   "replayable",    "safesync",        "transparent",
        "when"};
    if (llvm::omp::getDirectiveCategory(pragma.kind) != llvm::omp::Category::Executable)
      return nullptr;
    for (StringRef name : names)
      if (const Phrase *clause = pragma.find(name))
        return clause;
    return nullptr;
  }

  // Whether the tokens start with `static`, in the declaration of a variable that may change.
  static bool declares_static_variable(TokenRange rest, const Token *before) {
    if (!rest[0].isOneOf(tok::kw_static, tok::kw_thread_local, tok::kw__Thread_local) ||
        rest.size() < 2 || rest[1].isOneOf(tok::r_paren, tok::comma))
      return false;
    auto makes_constant = [](const Token &token) {
      return token.isOneOf(tok::kw_const, tok::kw_constexpr);
    };
    bool is_constant = before && makes_constant(*before);
    for (const Token &token : rest) {
      if (token.isOneOf(tok::equal, tok::semi, tok::l_square, tok::l_brace))
        break;
      is_constant = makes_constant(token) || (is_constant && token.isNot(tok::star));
    }
    return !is_constant;
  }

  // The test is kept from being folded. Target regions on one line are told apart by their order,
  // and only the host's pass would drop a branch that is never taken.
  void write_branches(TokenRange test, TokenRange then, TokenRange otherwise,
                      TokenRange statement) {
    for (size_t i = 0; i < statement.size(); i++)
      if (declares_static_variable(statement.drop_front(i), i ? &statement[i - 1] : nullptr))
        return refuse(statement[i], "this statement is compiled once for each outcome of its "
                                    "directive's condition, and each copy would have this variable "
                                    "to itself; declare the variable before the directive");
    // Each written token has a place of its own, so clang takes `( {` for the work of two macros.
    preprocessor.getDiagnostics().setSeverityForGroup(
        diag::Flavor::WarningOrError, "compound-token-split", diag::Severity::Ignored);
    out << "if ( __extension__ ( { volatile int __ferry_holds = (" << test
        << ") ? 1 : 0 ; __ferry_holds ; } ) ) {";
    write(Pragma(then), statement);
    out << "} else {";
    write(Pragma(otherwise), statement);
    out << "}";
  }

  // Clang ignores the argument of nowait, which OpenMP 6.0 added.
  static const Phrase *conditional_nowait(const Pragma &pragma) {
    const Phrase *clause = pragma.find("nowait");
    return clause && !clause->argument.empty() ? clause : nullptr;
  }

  void write_nowait(const Pragma &pragma, const Phrase &clause, TokenRange statement) {
    Tokens waiting = pragma.without(clause);
    write_branches(clause.argument, (writer() << waiting << "nowait").tokens, waiting, statement);
  }

  // The variables of lastprivate(conditional: a, b) or linear(val(a, b): 2).
  static SmallVector<TokenRange> results_of(const Phrase &clause) {
    TokenRange list = clause.argument;
    size_t colon = find_outermost(list, tok::colon);
    if (clause.name == "linear")
      list = list.take_front(colon);
    else if (colon < list.size())
      list = list.drop_front(colon + 1);
    if (list.size() > 2 && list[1].is(tok::l_paren))
      list = list.slice(2, list.size() - 3);
    return split_list(list);
  }

  // Clang 22 mixes up the mappers of a clause in which a variable has several items, as in
  // map(s.a, row, s.b).
  Tokens with_one_item_in_each_map(const Pragma &pragma) const {
    TokenWriter line = writer();
    line << pragma.name;
    for (const Phrase &clause : pragma.clauses) {
      size_t colon = find_outermost(clause.argument, tok::colon);
      TokenRange head = clause.argument.take_front(colon < clause.argument.size() ? colon + 1 : 0);
      SmallVector<TokenRange> items = split_list(clause.argument.drop_front(head.size()));
      if (clause.name != "map" || items.size() < 2)
        line << clause.whole;
      else
        for (TokenRange item : items)
          line << clause.whole.take_front(2) << head << item << clause.whole.take_back();
    }
    return line.tokens;
  }

  // Since OpenMP 5.0, a combined target construct maps its lastprivate and linear variables. Clang
  // passes a scalar by value, so its result is lost.
  Tokens with_result_maps(const Pragma &pragma) const {
    TokenWriter line = writer();
    line << pragma.whole;
    if (has_mappers && isOpenMPTargetExecutionDirective(pragma.kind))
      line.tokens = with_one_item_in_each_map(pragma);
    if (!isOpenMPTargetExecutionDirective(pragma.kind) || out.language().OpenMP < 50)
      return line.tokens;
    for (const Phrase &clause : pragma.clauses) {
      if (clause.name != "lastprivate" && clause.name != "linear")
        continue;
      for (TokenRange variable : results_of(clause)) {
        StringRef name = variable.empty() ? "" : word_of(variable.back());
        if (name.empty() || pragma.lists("map", name) || pragma.lists("has_device_addr", name))
          continue;
        if (pragma.lists("firstprivate", name))
          refuse(variable.back(),
                 "clang 22 loses the result of a variable that is firstprivate and "
                 "lastprivate here; start with '#pragma omp target map(" +
                     name + ")' on a line of its own");
        else
          line << "map ( tofrom :" << variable << ")";
      }
    }
    return line.tokens;
  }

  static bool is_conditional(const Phrase &clause) {
    return clause.name == "lastprivate" && has_word(clause.argument.take_front(1), "conditional") &&
           find_outermost(clause.argument, tok::colon) == 1;
  }

  // Clang keeps a conditional lastprivate value in one global, which all teams and launches share.
  // Here one thread runs the whole loop in order, on the variable itself.
  void write_in_order(const Pragma &pragma) {
    if (!isOpenMPLoopDirective(pragma.kind) || isOpenMPTaskLoopDirective(pragma.kind))
      return refuse(pragma.name[0],
                    "on a device, clang 22 gets lastprivate(conditional:) wrong for "
                    "this construct; use a shared variable and 'critical'");
    Tokens mapped = with_result_maps(pragma);
    TokenWriter line = writer();
    line << pragma.name;
    Pragma whole(mapped);
    for (const Phrase &clause : whole.clauses) {
      bool is_replaced =
          llvm::is_contained({"schedule", "safelen", "simdlen", "order"}, clause.name);
      if (is_conditional(clause) && isOpenMPParallelDirective(pragma.kind))
        line << "shared (" << clause.argument.drop_front(2) << ")";
      else if (!is_conditional(clause) && !is_replaced)
        line << clause.whole;
    }
    if (isOpenMPWorksharingDirective(pragma.kind))
      line << "schedule ( static , 2147483647 )";
    if (isOpenMPSimdDirective(pragma.kind))
      line << "safelen ( 1 )";
    out.add_pragma(line.tokens);
  }

  // Clang does not capture a global variable that the body of a task names, so the device would
  // look for it among its own globals. Within any inner construct it does, and on a device a
  // taskgroup costs nothing. `cancel` must stay directly inside the task.
  void let_task_capture_globals(TokenRange statement) {
    if (!has_word(statement, "cancel") && !has_word(statement, "cancellation"))
      out.add_pragma((writer() << "taskgroup").tokens);
  }

  // For a scan, clang keeps every iteration's value in a buffer on the stack. Each thread has its
  // own, unless the directive also starts the threads and they can reach its stack.
  bool scans_with_buffer(const Pragma &pragma) const {
    using namespace llvm::omp;
    bool is_wrong = pragma.kind == OMPD_for || pragma.kind == OMPD_for_simd;
    is_wrong |= on_device() && (pragma.kind == OMPD_parallel_for || //
                                pragma.kind == OMPD_parallel_for_simd);
    return is_wrong && llvm::any_of(pragma.clauses, [](const Phrase &clause) {
             return clause.name == "reduction" && has_word(clause.argument.take_front(1), "inscan");
           });
  }

  // One thread runs the loop as `simd`, whose scan needs no buffer.
  void write_scan(const Pragma &pragma) {
    static const StringRef for_team[] = {"private", "firstprivate", "shared", "copyin", "nowait"};
    static const StringRef for_loop[] = {"reduction", "lastprivate", "linear", "collapse"};
    TokenWriter team = writer(), loop = writer();
    team << (isOpenMPParallelDirective(pragma.kind) ? "parallel num_threads ( 1 )" : "single");
    loop << "simd";
    for (const Phrase &clause : pragma.clauses) {
      bool privatises = clause.name == "default" && !has_word(clause.argument, "none");
      if (privatises || llvm::is_contained(for_team, clause.name))
        team << clause.whole;
      else if (llvm::is_contained(for_loop, clause.name))
        loop << clause.whole;
      if (clause.name == "lastprivate")
        refuse_if_firstprivate(pragma, clause);
    }
    out.add_pragma(team.tokens);
    out.add_pragma(loop.tokens);
  }

  void refuse_if_firstprivate(const Pragma &pragma, const Phrase &lastprivate) const {
    for (const Token &name : lastprivate.argument)
      if (name.is(tok::identifier) && pragma.lists("firstprivate", word_of(name)))
        refuse(name, "in a loop with a scan, a variable cannot be both firstprivate and "
                     "lastprivate; use two variables");
  }

  // `teams` must be the only statement of its target region, and `error` may stand outside any
  // function.
  static bool can_branch(const Pragma &metadirective) {
    bool is_executable = false;
    for (const Phrase &clause : metadirective.clauses) {
      OpenMPDirectiveKind kind = Pragma::variant_of(clause).kind;
      if (isOpenMPNestingTeamsDirective(kind))
        return false;
      is_executable |= llvm::omp::getDirectiveCategory(kind) == llvm::omp::Category::Executable;
    }
    return is_executable;
  }

  // Branches on the first dynamic clause. Each branch is a metadirective with one fewer.
  void write_metadirective(const Pragma &pragma, TokenRange statement) {
    TokenWriter settled = writer();
    settled << pragma.name;
    const Phrase *tested = nullptr;
    WhenClause first;
    for (const Phrase &clause : pragma.clauses) {
      if (clause.name != "when") {
        settled << clause.whole;
        continue;
      }
      WhenClause when = WhenReader(preprocessor, where, can_branch(pragma)).read(clause);
      if (when.construct)
        return refuse(*when.construct, "clang 22 never matches a 'construct' selector in a "
                                       "metadirective; for device code, use device={kind(nohost)}");
      if (tested && !when.condition.empty()) {
        if (!first.is_only_dynamic || !when.is_only_dynamic)
          settled << clause.whole;
        continue;
      }
      settled << "when (" << when.selectors << ":" << Pragma::variant_of(clause).whole << ")";
      if (!when.condition.empty()) {
        tested = &clause;
        first = when;
      }
    }
    if (tested)
      return write_branches(first.condition, settled.tokens, pragma.without(*tested), statement);
    if (!pragma.clauses.empty())
      out.add_pragma(settled.tokens);
    out << statement;
  }
};

// Stands in for the parser's own handler of `#pragma omp`.
class PragmaReader : public PragmaHandler {
public:
  PragmaReader() : PragmaHandler("omp") {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer, Token &) override {
    Tokens line;
    Token token;
    for (preprocessor.Lex(token); !token.isOneOf(tok::eod, tok::eof); preprocessor.Lex(token))
      line.push_back(token);
    Pragma pragma(line);
    PragmaRewriter::has_mappers |= pragma.kind == llvm::omp::OMPD_declare_mapper;

    // The pragmas of a target region are handled while its statement is read.
    StatementReader reader(preprocessor);
    bool was_in_target = in_target;
    in_target |= starts_target(pragma);
    if (starts_target(pragma) || PragmaRewriter::needs_statement(pragma, in_target))
      reader.read();
    in_target = was_in_target;
    if (starts_target(pragma) && has_word(reader.statement, "metadirective"))
      regions_with_metadirectives.insert(introducer.Loc);

    PragmaRewriter rewriter(preprocessor, introducer.Loc, in_target);
    rewriter.write(pragma, reader.statement);
    const Tokens &result = (rewriter.out << reader.beyond).tokens;
    auto stream = std::make_unique<Token[]>(result.size());
    llvm::copy(result, stream.get());
    preprocessor.EnterTokenStream(std::move(stream), result.size(), true, false);
  }

private:
  bool in_target = false;

  static bool starts_target(const Pragma &pragma) {
    if (pragma.kind != llvm::omp::OMPD_metadirective)
      return isOpenMPTargetExecutionDirective(pragma.kind);
    return llvm::any_of(pragma.clauses, [](const Phrase &clause) {
      return starts_target(Pragma::variant_of(clause));
    });
  }
};

class OpenMPPragmas : public Mend {
public:
  using Mend::Mend;
  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().OpenMP; }

  // The parser exists by now. Handlers are removed by name, so the parser removes this one in the
  // end.
  void InitializeSema(Sema &) override {
    compiler.getPreprocessor().RemovePragmaHandler(&reader);
    compiler.getPreprocessor().AddPragmaHandler(&reader);
  }

private:
  PragmaReader reader;
};

const Registration<OpenMPPragmas> openmp_pragmas;

} // namespace ferry

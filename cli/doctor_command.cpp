#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "cli/sources_report.hpp"
#include "engine/verify/doctor.hpp"
#include "plugins/python/foreign.hpp"

namespace tfprov::cli {
namespace {

python::Foreign environment_of(const Arguments& arguments) {
  for (const std::string& name :
       arguments.python.empty() ? Strings{"python", "python3"} : Strings{arguments.python}) {
    const std::optional<Path> program = find_program(name, current_environment());
    if (program && fs::is_regular_file(*program)) return python::inspect(*program);
  }
  if (!arguments.python.empty())
    fail_at({"--python"}, "there is no program " + arguments.python,
            "give the path of an environment's `python`");
  return {{.is_foreign = true}, this_machine().platform, {}};
}

Json causes_report(const std::vector<Cause>& causes) {
  Json list = Json::array();
  for (const Cause& cause : causes) {
    Json& entry = list.emplace_back();
    entry["cause"] = cause.cause;
    entry["fix"] = cause.fix;
  }
  return list;
}

}  // namespace

void doctor_command(const Context& context) {
  const python::Foreign found = environment_of(context.arguments);
  // A broken driver is a finding here, not a reason to stop.
  const Catalog& catalog = context.catalog();
  const GpuReport& machine = context.machine();
  Target target = this_machine();
  target.platform = found.platform;
  target.gpus = machine.gpus;
  target.driver = machine.driver;
  target.driver_cuda = machine.cuda;
  target.gpu_builds =
      !machine.gpus.empty() || std::ranges::any_of(catalog.products, [&](const Product& product) {
        return product.selects_gpu && catalog.find(product.name, found.packages) != nullptr;
      });
  target.reason = machine.absence();

  const Checker checker(catalog, registry().verifiers, *registry().runtime, context.store,
                        context.machine, context.progress);
  const Diagnosis diagnosis =
      diagnose({catalog, target}, checker, machine, found.subject, found.packages, found.imports);
  Json report = checks_report(diagnosis.results);
  report["machine"] = machine.str() + (machine.withheld.empty() ? "" : ": " + machine.withheld);
  report["python"] = found.subject.interpreter.string();
  report["causes"] = causes_report(diagnosis.causes);
  report["cautions"] = causes_report(diagnosis.cautions);
  report["manifest"] = diagnosis.manifest;
  if (context.arguments.manifest) return print_text(diagnosis.manifest);
  report["sources"] = sources_report(context);
  context.print(report, render_doctor);
  if (diagnosis.causes.empty()) return;
  throw Error({.code = ErrorCode::Verification,
               .what = "the environment does not work",
               .remedy = diagnosis.causes[0].fix});
}

}  // namespace tfprov::cli

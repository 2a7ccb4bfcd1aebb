#include "engine/stack/generation.hpp"

#include "base/json.hpp"

namespace tfprov {
namespace {

constexpr Format kGenerationFormat{"generation", 3,
                                   "roll back, or remove the stack and apply it again"};

}  // namespace

std::string_view status_name(CheckResult::Status status) {
  using Status = CheckResult::Status;
  return status == Status::Passed ? "passed" : status == Status::Skipped ? "skipped" : "failed";
}

bool GenerationPaths::is_in_place() const {
  std::error_code missing;
  return fs::equivalent(read_file_if_present(prefix_file()).value_or(""), prefix, missing);
}

const GenerationPaths& GenerationPaths::in_place() const {
  if (is_in_place()) return *this;
  throw Error({.what = "cannot use " + prefix.string(),
               .cause = "it was deleted, or moved from the path that its files have embedded",
               .remedy = "run `tfprov apply` on its manifest to make a new generation"});
}

Generation Generation::read(const GenerationPaths& paths) {
  using Status = CheckResult::Status;
  Generation generation{.paths = paths.in_place()};
  read_document(kGenerationFormat, paths.record(), [&](const Json& json) {
    json.at("created").get_to(generation.created);
    generation.lists_every_file = json.value("lists_every_file", false);
    json.at("recipe").get_to(generation.recipe);
    for (const Json& stored : json.at("results")) {
      CheckResult& result = generation.results.emplace_back(
          CheckResult{text_at(stored, "name"), Status::Failed, text_at(stored, "detail"),
                      text_at(stored, "identity"), text_at(stored, "remedy"),
                      text_at(stored, "machine"), texts_at(stored, "waiting_gpus")});
      for (const Status status : {Status::Passed, Status::Skipped}) {
        if (text_at(stored, "status") == status_name(status)) result.status = status;
      }
    }
  });
  return generation;
}

std::string Generation::text() const {
  Json json;
  json["created"] = created;
  json["lists_every_file"] = lists_every_file;
  json["recipe"] = recipe;
  json["results"] = Json::array();
  for (const CheckResult& result : results) {
    Json& stored = json["results"].emplace_back();
    stored["name"] = result.name;
    stored["status"] = status_name(result.status);
    stored["detail"] = result.detail;
    stored["identity"] = result.identity;
    stored["remedy"] = result.remedy;
    stored["machine"] = result.machine;
    if (!result.waiting_gpus.empty()) stored["waiting_gpus"] = result.waiting_gpus;
  }
  return document_text(kGenerationFormat, std::move(json));
}

}  // namespace tfprov

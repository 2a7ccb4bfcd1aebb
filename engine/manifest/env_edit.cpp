#include "base/json.hpp"
#include "engine/manifest/manifest.hpp"

namespace tfprov {
namespace {

const Strings& action_names() {
  static const Strings kNames{"set", "prepend",       "append",     "unset",
                              "add", "from_manifest", "from_caller"};
  return kNames;
}

}  // namespace

const std::string& action_name(EnvEdit::Action action) {
  return action_names()[static_cast<size_t>(action)];
}

void to_json(Json& json, const EnvEdit& edit) {
  json["name"] = edit.name;
  json["action"] = action_name(edit.action);
  json["value"] = edit.value;
  if (edit.secrecy == EnvEdit::Secrecy::Public) json["public"] = true;
}

void from_json(const Json& json, EnvEdit& edit) {
  json.at("name").get_to(edit.name);
  json.at("value").get_to(edit.value);
  if (json.contains("public")) edit.secrecy = EnvEdit::Secrecy::Public;
  const auto action = std::ranges::find(action_names(), text_at(json, "action"));
  if (action == action_names().end() || !is_word(edit.name, "_")) {
    throw Error({.what = "a stored edit of the variable `" + edit.name + "` is damaged",
                 .remedy = "remove the stack and its lock, and apply it again"});
  }
  edit.action = static_cast<EnvEdit::Action>(action - action_names().begin());
}

}  // namespace tfprov

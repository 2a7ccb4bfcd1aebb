#include "engine/manifest/editor.hpp"

#include <doctest/doctest.h>

namespace tfprov {
namespace {

std::string name_of(const Yaml& entry) {
  std::string_view text = entry.key.empty() ? entry.scalar : entry.key;
  return std::string(consume_while(text, is_alnum));
}

std::string added(const std::string& text, const std::string& entry) {
  ManifestEditor editor(text, "stack.yaml");
  editor.put_item("pip", entry, name_of);
  return editor.text();
}

std::string dropped(const std::string& text, const std::string& section, const std::string& name) {
  ManifestEditor editor(text, "stack.yaml");
  CHECK(editor.remove(section, name, name_of));
  return editor.text();
}

std::string with_python(const std::string& text) {
  ManifestEditor editor(text, "stack.yaml");
  editor.put_member("stack", "python", "3.10");
  return editor.text();
}

TEST_CASE("an entry is added in the style of its list") {
  CHECK(added("pip: [a]  # why\n", "b") == "pip: [a, b]  # why\n");
  CHECK(added("pip: []\n", "b>=1,<2") == "pip: ['b>=1,<2']\n");
  CHECK(added("pip:\n- a  # why\n# next\nconda: [c]\n", "b") ==
        "pip:\n- a  # why\n- b\n# next\nconda: [c]\n");
  CHECK(added("pip:\n    - \"a\"", "b") == "pip:\n    - \"a\"\n    - b\n");
  CHECK(added("pip:  # none yet\nconda: [c]\n", "b") == "pip:  # none yet\n  - b\nconda: [c]\n");
  CHECK(added("pip: a\n", "b") == "pip: [a, b]\n");
  CHECK(added("conda: [c]", "b") == "conda: [c]\npip:\n  - b\n");
  CHECK(added("{conda: [c]}\n", "b") == "{conda: [c], pip: [b]}\n");
  CHECK(added("\xEF\xBB\xBFpip:\r\n  - a\r\n", "b") == "\xEF\xBB\xBFpip:\r\n  - a\r\n  - b\r\n");
  CHECK(added("pip: [\"a; os_name == 'ö'\"]\n", "b") == "pip: [\"a; os_name == 'ö'\", b]\n");
}

TEST_CASE("an entry replaces one of its name") {
  CHECK(added("pip: ['a==1', b]\n", "a==2") == "pip: [a==2, b]\n");
  CHECK(with_python("stack: {python: 3.5}\n") == "stack: {python: 3.10}\n");
  CHECK(with_python("stack:\n  python:\n  cuda: 9\n") == "stack:\n  python: 3.10\n  cuda: 9\n");
  CHECK(with_python("stack:\n  cuda: {version: 9}\n") ==
        "stack:\n  cuda: {version: 9}\n  python: 3.10\n");
  CHECK(with_python("stack:\n  python: {from: conda}\n") ==
        "stack:\n  python: {from: conda, version: 3.10}\n");
}

TEST_CASE("dropping an entry keeps every comment") {
  CHECK(dropped("pip: [a, b, c]\n", "pip", "b") == "pip: [a, c]\n");
  CHECK(dropped("pip: [a, b]\n", "pip", "b") == "pip: [a]\n");
  CHECK(dropped("pip: [a, b<2, b>1]\n", "pip", "b") == "pip: [a]\n");
  CHECK(dropped("pip: b\n", "pip", "b") == "pip: []\n");
  CHECK(dropped("pip:\n  - a\n  - b  # why\n", "pip", "b") == "pip:\n  - a\n  # why\n");
  CHECK(dropped("pip:\n  - b\nconda: [c]\n", "pip", "b") == "pip:\nconda: [c]\n");
  CHECK(dropped("stack:\n  cuda:\n    version: 9\n  python: 3\n", "stack", "cuda") ==
        "stack:\n  python: 3\n");
}

TEST_CASE("an edit that would change more than its entry is refused") {
  CHECK_THROWS_AS(added("pip: &both [a]\nconda: *both\n", "b"), Error);
}

}  // namespace
}  // namespace tfprov

// The rules of the package formats that outside vectors do not cover.

#include "plugins/pypi/formats.hpp"

#include <doctest/doctest.h>

#include "cache/url.hpp"
#include "plugins/conda/index.hpp"
#include "plugins/conda/relocate.hpp"
#include "plugins/conda/spec.hpp"
#include "plugins/pypi/releases.hpp"
#include "plugins/pypi/source_tree.hpp"

namespace tfprov {
namespace {

using namespace std::string_literals;

std::vector<uint64_t> placeholders_in(std::string_view text) {
  MemoryStream content(text);
  return conda::find_placeholders(content, "/build");
}

std::string patched(std::string image, const std::vector<Patch>& patches) {
  for (const Patch& patch : patches) image.replace(patch.offset, patch.bytes.size(), patch.bytes);
  return image;
}

TEST_CASE("a stack version covers everything that starts with it") {
  const auto holds = [](const char* range, const char* version) {
    return VersionRange::parse(range).value().contains(version);
  };
  CHECK(holds("1.3", "1.3.1"));
  CHECK(!holds("3.1", "3.10.2"));
  CHECK(holds("10.0", "10.0.130"));
  CHECK(holds(">=2.4, <2.11", "2.10.1"));
  CHECK(holds("<=2.4", "2.4.4"));
  CHECK(!holds(">2.4", "2.4.4"));
  CHECK(!holds("!=2.4.*", "2.4.4"));
  for (const char* invalid : {"", "latest", "1..2", "=>1", "1,"})
    CHECK(!VersionRange::parse(invalid));
}

TEST_CASE("the equals signs of a match spec mean what they do in conda") {
  const auto holds = [](const char* spec, const char* version) {
    return conda::MatchSpec::parse(spec).value().matches(conda::Version::parse(version).value(),
                                                         "b_0");
  };
  CHECK(holds("x=1.8", "1.8.2"));
  CHECK(!holds("x=1.8", "1.80"));
  CHECK(!holds("x 1.8", "1.8.2"));
  CHECK(!holds("x=1.8=b_0", "1.8.2"));
  CHECK(holds("x=1.8=b*", "1.8"));
  CHECK(holds("x==1.8=b_0", "1.8"));
  CHECK(holds("x >= 1.8, < 2", "1.9"));
  CHECK(holds("main::x[version='>=1,<2', build=b*]", "1.9"));
  CHECK(!holds("x[build=c*]", "1.9"));
  for (const char* invalid : {"", ">=1", "x 1 2 3", "x[md5=1]", "x$"})
    CHECK(!conda::MatchSpec::parse(invalid));
}

TEST_CASE("conda records go by features, channel, version, build number, dependencies and time") {
  std::vector<conda::Record> records;
  const auto add = [&](const char* file, const char* channel, const char* version, uint64_t number,
                       const char* depends, uint64_t time, size_t features) {
    records.push_back({channel + "/noarch"s,
                       file,
                       "x",
                       conda::Version::parse(version).value(),
                       {file, 1},
                       number,
                       {depends},
                       {},
                       features,
                       time,
                       0,
                       {},
                       {},
                       ""});
  };
  add("g", "first", "9", 0, "a", 0, 1);
  add("e", "first", "1", 0, "a", 0, 0);
  add("d", "first", "2", 0, "a >=3.9", 9, 0);
  add("c", "first", "2", 0, "a >=3.10", 1, 0);
  add("b", "first", "2", 0, "a >=3.10", 2, 0);
  add("a.tar.bz2", "first", "2", 1, "a", 0, 0);
  add("a.conda", "first", "2", 1, "a", 0, 0);
  add("f", "second", "3", 0, "a", 0, 0);
  conda::sort_by_preference(records);
  Strings files;
  for (const conda::Record& record : records) files.push_back(record.file);
  CHECK(join(files, " ") == "a.conda b c d e f g");
}

TEST_CASE("relocating a binary moves no offset") {
  const std::string image = "x\0/build/a:/build/b\0y\0/build"s;
  const std::vector<uint64_t> offsets = placeholders_in(image);
  CHECK(patched(image, conda::relocate_binary(image, {"/build", offsets, "/p"}, "f")) ==
        "x\0/p/a:/p/b\0\0\0\0\0\0\0\0\0y\0/p\0\0\0\0"s);
  CHECK_THROWS_AS(conda::relocate_binary(image, {"/build", offsets, "/longer"}, "f"), Error);
}

TEST_CASE("a path keeps its letters") {
  CHECK(Path("ö家한🙂").string() == "ö家한🙂");
  CHECK(Path("ö").native().size() == (kOnWindows ? 1 : 2));
}

TEST_CASE("a first line that the kernel cannot run is replaced" * doctest::skip(kOnWindows)) {
  const auto relocated = [](const std::string& text, const char* prefix) {
    return conda::relocate_text(text, {"/build", placeholders_in(text), prefix}, "bin/a");
  };
  CHECK(relocated("#!/build/bin/perl -w\n/build\n", "/p") == "#!/p/bin/perl -w\n/p\n");
  CHECK(relocated("#!/build/bin/perl -w\n/build\n", "/a b") == "#!/usr/bin/env -S perl -w\n/a b\n");
  CHECK(relocated("#!/build/bin/python\n# coding: latin-1\nx\n", "/a $b") ==
        "#!/bin/sh\n# coding: latin-1\n\"exec\" \"/a \"'$'\"b/bin/python\" \"$0\" \"$@\"\nx\n");
}

TEST_CASE("slips in published requirements are repaired, and a user's are refused") {
  using Author = pypi::Requirement::Author;
  const auto holds = [](const char* text, const char* version) {
    return pypi::Requirement::parse(text, Author::Publisher)
        .value()
        .versions.contains(pypi::Version::parse(version).value());
  };
  CHECK(holds("a (>=1.9.*)", "1.9"));
  CHECK(!holds("a !=3.0*,,>='2'", "3.0.1"));
  CHECK(!holds("a (1.0)", "1.1"));
  CHECK(!pypi::Requirement::parse("a=1.0", Author::User));
}

TEST_CASE("wheel tags follow the locked Python") {
  const auto fits = [](const std::string& tags, const char* version, const char* build = "0") {
    const auto all = pypi::python_fits(pypi::WheelName::parse("a-1-" + tags + ".whl").value(),
                                       {.platform = Platform::named("linux-64"), .glibc = "2.17"});
    return std::ranges::any_of(
        all, [&](const pypi::PythonFit& fit) { return fit.allows(version, build); });
  };
  CHECK(fits("cp35-cp35m-manylinux1_x86_64", "3.5.5"));
  CHECK(!fits("cp35-cp35m-manylinux1_x86_64", "3.6.0"));
  CHECK(fits("cp27-cp27mu-manylinux1_x86_64", "2.7.15"));
  CHECK(!fits("cp27-cp27m-manylinux1_x86_64", "2.7.15"));
  CHECK(fits("cp38-abi3-manylinux2014_x86_64", "3.13.1"));
  CHECK(!fits("cp38-abi3-manylinux2014_x86_64", "3.13.1", "h1_0_cp313t"));
  CHECK(fits("cp313-cp313t-linux_x86_64", "3.13.1", "h1_0_cp313t"));
  CHECK(!fits("cp39-cp39-linux_x86_64", "3.9.1", "0_73_pypy"));
  CHECK(!fits("py3-none-manylinux_2_28_x86_64", "3.12.0"));
  CHECK(!fits("py3-none-musllinux_1_1_x86_64", "3.12.0"));
  CHECK(!fits("py3-none-any", "2.7.15"));
}

TEST_CASE("a source distribution's dependencies are known only where it declares them") {
  const auto known = [](const pypi::Declarations& files) {
    return pypi::read_declarations(files, "a").dependencies;
  };
  CHECK(!known({.pkg_info = "Metadata-Version: 1.1\n"}));
  CHECK(!known({.pkg_info = "Metadata-Version: 2.2\nDynamic: Requires-Dist\n"}));
  CHECK(known({.pkg_info = "Metadata-Version: 2.2\n"}) == Strings{});
  CHECK(known({.pkg_info = "Metadata-Version: 1.1\n",
               .requires_txt = "six\n\n[x:python_version<'3']\nb\n"}) ==
        Strings{"six", "b; (python_version<'3') and extra == 'x'"});
  CHECK(known({.pyproject = "[project]\ndependencies = ['b']\n"}) == Strings{"b"});
  CHECK(!known({.pyproject = "[project]\ndynamic = ['dependencies']\n"}));
}

TEST_CASE("an HTML page is read with its entities, fragments and relative links") {
  const auto files = pypi::parse_project_page(
      "<!-- <a href=no> --><A HREF='../f/a%2B1.whl#sha256=AB' "
      "data-requires-python=\"&gt;=3.6,&#x3C;4\" data-yanked>a</A>",
      "http://user:secret@127.0.0.1/simple/a/");
  REQUIRE(files.size() == 1);
  CHECK(files[0].name == "a+1.whl");
  CHECK(files[0].url() == "http://user:secret@127.0.0.1/simple/f/a%2B1.whl");
  CHECK(files[0].checksum.hex == "ab");
  CHECK(files[0].requires_python == ">=3.6,<4");
  CHECK(files[0].yanked);
}

TEST_CASE("credentials stay with their host and out of what is stored") {
  CHECK(follow_link("http://u:p@127.0.0.1/a/", "http://127.0.0.2/b") == "http://127.0.0.2/b");
  CHECK(without_secrets("http://u:p@127.0.0.1/t/token/channel/x?key=1") ==
        "http://127.0.0.1/channel/x");
  CHECK_THROWS_AS(follow_link("http://127.0.0.1/a/", "file:///home/a.whl"), Error);
}

}  // namespace
}  // namespace tfprov

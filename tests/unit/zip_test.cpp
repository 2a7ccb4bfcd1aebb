// Zips written by libarchive, read back in blocks of every awkward size.

#include <map>
#include <random>

#include <archive.h>
#include <archive_entry.h>
#include <doctest/doctest.h>

#include "base/error.hpp"
#include "cache/archive.hpp"

namespace tfprov {
namespace {

using Files = std::map<std::string, std::string>;

class Trickle final : public ByteStream {
 public:
  Trickle(std::string_view bytes, size_t block) : bytes_(bytes), block_(block) {}

  std::string_view next() override {
    latest_ = bytes_.substr(0, block_);  // A copy, so that a stale view reads other bytes.
    bytes_.remove_prefix(latest_.size());
    return latest_;
  }

 private:
  std::string_view bytes_;
  size_t block_;
  std::string latest_;
};

std::string write_zip(const Files& files, const char* options, bool with_sizes) {
  std::string zip(4 << 20, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_zip(writer);
  REQUIRE(archive_write_set_options(writer, options) == ARCHIVE_OK);
  archive_write_open_memory(writer, zip.data(), zip.size(), &size);
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    if (with_sizes) archive_entry_set_size(entry, static_cast<int64_t>(content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  zip.resize(size);
  return zip;
}

Files read_back(std::string_view zip, size_t block) {
  Trickle source(zip, block);
  const std::unique_ptr<ArchiveReader> reader = read_archive(source, "test.zip");
  Files files;
  while (const std::optional<ArchiveEntry> entry = reader->next_entry())
    files[entry->name] = reader->rest();
  return files;
}

Files random_files(unsigned seed) {
  std::mt19937 random(seed);
  Files files{{"empty", ""},
              {"lookalike", "xPK\7\10PK\3\4PK\7\10 and more than a descriptor's length"}};
  for (int i = 0; i < 4; ++i) {
    std::string& content = files[std::to_string(i)];
    const size_t variety = 1 + random() % 256;
    content.resize(random() % (seed % 8 == 0 ? 400'000 : 500));
    for (char& c : content) c = static_cast<char>(random() % variety);
  }
  return files;
}

TEST_CASE("a zip reads the same wherever its blocks are cut") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Files files = random_files(seed);
    for (const char* options : {"compression=deflate", "compression=store",
                                "compression=deflate,zip64", "compression=store,zip64"}) {
      CAPTURE(seed);
      const std::string zip = write_zip(files, options, seed % 2 == 0);
      for (const size_t block : {size_t{1} + seed, size_t{4096}, zip.size()})
        REQUIRE(read_back(zip, block) == files);
    }
  }
}

TEST_CASE("a descriptor may have 64-bit sizes that its header did not announce") {
  const Files files{{"a", "content"}, {"b", "more"}};
  std::string zip = write_zip(files, "compression=deflate,!zip64", true);
  const size_t descriptor = zip.find("PK\7\10");
  REQUIRE(zip.rfind("PK\3\4") == descriptor + 16);
  zip.insert(descriptor + 16, 4, '\0').insert(descriptor + 12, 4, '\0');
  zip[zip.rfind("PK\1\2") + 42] += 8;  // The second member's offset,
  zip[zip.rfind("PK\5\6") + 16] += 8;  // and the directory's.
  CHECK(read_back(zip, 7) == files);
}

TEST_CASE("a zip that is cut short, or whose directory names other members, is refused") {
  const std::string zip = write_zip(random_files(1), "compression=deflate", true);
  for (size_t size = 4; size <= zip.rfind("PK\5\6"); ++size)
    REQUIRE_THROWS_AS(read_back(zip.substr(0, size), 64), Error);
  CHECK_THROWS_AS(read_back(std::string(zip).replace(zip.rfind("empty"), 5, "other"), 64), Error);
}

}  // namespace
}  // namespace tfprov

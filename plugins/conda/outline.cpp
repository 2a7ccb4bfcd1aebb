#include "plugins/conda/outline.hpp"

#include <array>
#include <cstring>
#include <map>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plugins/conda/spec.hpp"

namespace tfprov::conda {
namespace {

constexpr std::string_view kInfo = "!info";  // No package has this name.

/// Follows only strings and brackets: what lies between them is checked when it is parsed.
class Scanner {
 public:
  void feed(std::string_view block) {
    static const std::array<bool, 256> kMatters = [] {
      std::array<bool, 256> table{};
      for (const char c : std::string_view("\"\\{}[]")) table[static_cast<unsigned char>(c)] = true;
      return table;
    }();
    size_t key_from = 0;
    for (size_t i = std::exchange(escaped_, false) ? 1 : 0; i < block.size(); ++i) {
      const char c = block[i];
      if (!kMatters[static_cast<unsigned char>(c)]) continue;
      if (c == '\\') {
        escaped_ = ++i == block.size();
      } else if (c == '"') {
        in_string_ = !in_string_;
        if (depth_ > key_depth()) continue;
        if (in_string_) {
          key_.clear();
          key_from = i + 1;
          key_offset_ = offset_ + i;
        } else {
          key_.append(block.substr(key_from, i - key_from));
        }
      } else if (!in_string_) {
        bracket(c, offset_ + i);
      }
    }
    if (in_string_ && depth_ <= key_depth()) key_.append(block.substr(key_from));
    if (offset_ == 0) is_object_ = trim(block).starts_with('{');
    offset_ += block.size();
  }

  std::string finish() {
    if (!is_object_ || depth_ != 0 || in_string_)
      throw Error({.cause = "it is not JSON, or ends too soon"});
    end_run();
    std::string lines;
    for (const auto& [name, places] : runs_) lines += fmt::format("{}{}\n", name, places);
    return lines;
  }

 private:
  /// That of the records' names. Under `v3` they lie one deeper, by the ending of their files.
  int64_t key_depth() const { return section_ == "v3" ? 3 : 2; }

  void bracket(char c, uint64_t at) {
    const bool opens = c == '{' || c == '[';
    depth_ += opens ? 1 : -1;
    if (opens && depth_ == 2) {
      end_run();
      section_ = c == '{' ? key_ : "";
      section_begin_ = at;
      ending_.clear();
    }
    if (opens && depth_ == 3 && section_ == "v3") {
      end_run();
      ending_ = key_;
    }
    if (!opens && depth_ == 1 && section_ == "info")
      runs_[std::string(kInfo)] = fmt::format(" {} {}", section_begin_, at + 1 - section_begin_);
    if (c != '}' || depth_ != key_depth() ||
        (section_ != "packages" && section_ != "packages.conda" && section_ != "v3"))
      return;
    if (const std::string name = package_name_of(key_); name != run_name_) {
      end_run();
      run_name_ = name;
      run_begin_ = key_offset_;
    }
    run_end_ = at + 1;
  }

  /// Records of one name mostly follow each other.
  void end_run() {
    if (is_word(run_name_ + ending_, "-_.+") && !run_name_.empty())
      runs_[ending_.empty() ? run_name_ : run_name_ + "/" + ending_] +=
          fmt::format(" {} {}", run_begin_, run_end_ - run_begin_);
    run_name_.clear();
  }

  uint64_t offset_ = 0;
  int64_t depth_ = 0;
  bool is_object_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
  std::string key_;  // The last string outside a record.
  uint64_t key_offset_ = 0;
  std::string section_;
  std::string ending_;
  uint64_t section_begin_ = 0;
  std::string run_name_;
  uint64_t run_begin_ = 0;
  uint64_t run_end_ = 0;
  std::map<std::string, std::string> runs_;
};

}  // namespace

Outline::Outline(const Path& index, const Path& saved) : index_(File::open(index)) {
  const FileStamp stamp = index_.stamp();
  // It stands last as well, which tells a file that a crash cut short.
  const std::string identity = fmt::format("#2 {} {}\n", stamp.size, stamp.modified_ns);
  lines_ = read_file_if_present(saved).value_or("");
  if (!lines_.starts_with(identity) || !lines_.ends_with(identity)) {
    Scanner scanner;
    std::string block(256 << 10, '\0');
    for (uint64_t at = 0, got = 0; (got = index_.read_at(at, block.data(), block.size())) > 0;
         at += got)
      scanner.feed({block.data(), got});
    lines_ = identity + scanner.finish() + identity;
    replace_file(saved, lines_, Durability::Cached);
  }
  for (const std::string_view line : split(lines_, '\n')) places_.insert(cut(line, " "));
}

std::string Outline::read(std::string_view name) const {
  const auto found = places_.find(name);
  const std::vector<std::string_view> numbers = words(found == places_.end() ? "" : found->second);
  std::string text;
  for (size_t i = 0; i + 1 < numbers.size(); i += 2) {
    if (i > 0) text += ',';
    const size_t size = parse_number(numbers[i + 1]).value_or(0);
    text.resize(text.size() + size);
    index_.read_at(parse_number(numbers[i]).value_or(0), text.data() + text.size() - size, size);
  }
  return text;
}

std::string Outline::records(std::string_view name) const {
  return fmt::format(R"({{"packages":{{{}}},"v3":{{"conda":{{{}}},"tar.bz2":{{{}}}}}}})",
                     read(name), read(fmt::format("{}/conda", name)),
                     read(fmt::format("{}/tar.bz2", name)));
}

std::string Outline::info() const {
  const std::string text = read(kInfo);
  return text.empty() ? "{}" : text;
}

}  // namespace tfprov::conda

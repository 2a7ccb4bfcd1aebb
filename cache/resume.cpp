#include "cache/resume.hpp"

#include <chrono>

#include <fmt/core.h>

#include "cache/ranges.hpp"

namespace tfprov {
namespace {

constexpr uint64_t kSmallestSaved = 1 << 20;

/// Each call has a file of its own, so that any number may run at once.
class ResumingBody final : public ByteStream {
 public:
  ResumingBody(const HttpRequest& request, const Path& folder)
      : parts_(glob(folder, request.sha256 + "-*")),
        path_(folder / (request.sha256 + "-" + unique_name())) {
    uint64_t have = 0;
    for (const Path& part : parts_) {
      // All but the last byte, so that there is always something to ask for.
      const uint64_t size = stamp_of(part).value_or(FileStamp{}).size;
      if (size <= have + 1) continue;
      try {
        front_ = stream_file(part, 0, size - 1);
        have = size - 1;
      } catch (const fs::filesystem_error&) {
        continue;  // Another run has just finished with it.
      }
    }
    if (front_) {
      HttpRequest rest = request;
      rest.range = fmt::format("{}-", have);
      rest_ = http_get(rest);
      if (rest_.head.status != 206) front_.reset();
    }
    if (!front_ && rest_.head.status != 200) rest_ = http_get_fast(request);
    if (rest_.head.file_size == 0 || rest_.head.file_size >= kSmallestSaved) {
      fs::create_directories(folder);
      saving_ = File::create(path_);
      parts_.push_back(path_);
    }
  }

  ~ResumingBody() override {
    saving_.reset();
    front_.reset();
    std::error_code left_for_gc;
    if (!ended_ && saved_ >= kSmallestSaved) parts_.pop_back();
    if (!ended_ && (saved_ < kSmallestSaved || received_ == 0)) parts_ = {path_};
    for (const Path& part : parts_) fs::remove(part, left_for_gc);
  }

  ResponseHead head() const {
    ResponseHead whole = rest_.head;
    whole.status = 200;
    return whole;
  }

  std::string_view next() override {
    std::string_view block = front_ ? front_->next() : "";
    if (block.empty()) {
      const auto before = std::chrono::steady_clock::now();
      block = rest_.body->next();
      waited_ += std::chrono::steady_clock::now() - before;
      received_ += block.size();
    }
    ended_ = block.empty();
    // On so fast a line, a second copy costs more than fetching the file again would.
    constexpr double kFastEnough = 150e6;  // Bytes a second.
    if (received_ > kSmallestSaved &&
        static_cast<double>(received_) > kFastEnough * waited_.count())
      saving_.reset();
    if (saving_) {
      saving_->write(block);
      saved_ += block.size();
    }
    return block;
  }

 private:
  std::vector<Path> parts_;  // With this one's own file last, if it has one.
  Path path_;
  std::unique_ptr<ByteStream> front_;
  Response rest_;
  std::optional<File> saving_;
  std::chrono::duration<double> waited_{};
  uint64_t received_ = 0;
  uint64_t saved_ = 0;
  bool ended_ = false;
};

}  // namespace

Response http_get_resuming(const HttpRequest& request, const Path& folder) {
  auto body = std::make_unique<ResumingBody>(request, folder);
  ResponseHead head = body->head();
  return {std::move(head), std::move(body)};
}

}  // namespace tfprov

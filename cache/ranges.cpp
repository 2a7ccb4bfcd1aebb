#include "cache/ranges.hpp"

#include <chrono>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "cache/url.hpp"

namespace tfprov {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kPieceSize = 1 << 20;
constexpr uint64_t kSmallestSplit = 16 * kPieceSize;
constexpr size_t kMostPieces = 24;

Workers& connections() {
  static Workers workers(kMostPieces);
  return workers;
}

/// Empty unless the server gives just that part of the same file.
std::string fetch_piece(HttpRequest request, const ResponseHead& whole, uint64_t begin) {
  const uint64_t size = std::min(kPieceSize, whole.file_size - begin);
  request.range = fmt::format("{}-{}", begin, begin + size - 1);
  const Response part = http_get(request);
  const ResponseHead& head = part.head;
  std::string bytes;
  if (head.status != 206 || head.file_size != whole.file_size || head.etag != whole.etag ||
      head.last_modified != whole.last_modified)
    return bytes;
  bytes.reserve(size);
  part.body->for_each([&](std::string_view block) { bytes.append(block); });
  return bytes.size() == size ? bytes : "";
}

class SplittingBody final : public ByteStream {
 public:
  SplittingBody(HttpRequest request, Response whole)
      : request_(std::move(request)), whole_(std::move(whole)) {}

  std::string_view next() override {
    if (whole_.body && position_ != handover_) return next_of_whole();
    ask_ahead();
    if (ahead_.empty()) return {};
    piece_ = take_piece();
    if (piece_.empty() && whole_.body) {
      // The first connection is still there to go on with.
      while (!ahead_.empty()) take_piece();
      handover_ = kNever - 1;
      return next();
    }
    if (piece_.empty()) {
      throw Error({.code = ErrorCode::Download,
                   .what = "cannot download " + without_secrets(request_.url),
                   .cause = "the file changed on the server meanwhile",
                   .remedy = "run the command again"});
    }
    whole_.body.reset();
    return piece_;
  }

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  std::string take_piece() {
    try {
      return ahead_.take();
    } catch (const Error&) {
      if (!whole_.body) throw;
      return "";
    }
  }

  std::string_view next_of_whole() {
    const Clock::time_point before = Clock::now();
    if (unread_.empty()) unread_ = whole_.body->next();
    waited_ += Clock::now() - before;
    const std::string_view block = unread_.substr(0, handover_ - position_);
    unread_.remove_prefix(block.size());
    position_ += block.size();
    if (handover_ == kNever && is_starved() &&
        position_ + kSmallestSplit / 2 < whole_.head.file_size) {
      asked_ = handover_ = position_ + kPieceSize;
      ask_ahead();
    }
    return block;
  }

  /// A reader that has its own work to do, or a fast connection, gains nothing from more.
  bool is_starved() const {
    constexpr double kFastEnough = 150e6;  // Bytes a second.
    const std::chrono::duration<double> passed = Clock::now() - start_;
    return passed.count() > 0.05 && waited_ > 0.7 * passed &&
           static_cast<double>(position_) < kFastEnough * waited_.count();
  }

  void ask_ahead() {
    for (; asked_ < whole_.head.file_size && ahead_.has_room(); asked_ += kPieceSize) {
      ahead_.add([request = request_, head = whole_.head, begin = asked_] {
        return fetch_piece(request, head, begin);
      });
    }
  }

  HttpRequest request_;
  Response whole_;
  Clock::time_point start_ = Clock::now();
  std::chrono::duration<double> waited_{};
  std::string_view unread_;
  uint64_t position_ = 0;       // In the first connection,
  uint64_t handover_ = kNever;  // which is left here.
  uint64_t asked_ = 0;
  ReadAhead<std::string> ahead_{connections(), kMostPieces};
  std::string piece_;
};

}  // namespace

Response http_get_fast(const HttpRequest& request) {
  Response response = http_get(request);
  const ResponseHead head = response.head;
  if (head.status != 200 || !head.takes_ranges || request.compressible ||
      head.file_size < kSmallestSplit)
    return response;
  return {head, std::make_unique<SplittingBody>(request, std::move(response))};
}

}  // namespace tfprov

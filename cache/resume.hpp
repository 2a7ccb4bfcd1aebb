#pragma once

#include "base/files.hpp"
#include "cache/http.hpp"

namespace tfprov {

/// As `http_get_fast`, for a whole file whose checksum is known. What arrives is also saved in
/// `folder`, and the next call goes on from there if this one never reaches the end.
Response http_get_resuming(const HttpRequest& request, const Path& folder);

}  // namespace tfprov

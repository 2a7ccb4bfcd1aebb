#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"
#include "base/system.hpp"
#include "engine/values/platform.hpp"
#include "plugins/probe/api.hpp"

namespace tfprov::probe {

[[noreturn]] inline void fail(std::string what) {
  throw Error({.code = ErrorCode::Verification, .what = std::move(what)});
}

/// One of NVIDIA's libraries. All of its functions are looked up when it is loaded.
class Library {
 public:
  explicit Library(const std::string& file) : shared(file) {}
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  virtual ~Library() = default;

  virtual std::string status_name(int status) const = 0;

  SharedLibrary shared;
};

template <class Signature>
class Function;

template <class Result, class... Arguments>
class Function<Result(Arguments...)> {
 public:
  Function(const Library& library, const char* name)
      : unchecked(library.shared.function<Result(Arguments...)>(name)),
        library_(library),
        name_(name) {}

  /// Throws unless the status is zero.
  void operator()(Arguments... arguments) const {
    if (const int status = unchecked(arguments...))
      fail(std::string(name_) + " failed with " + library_.status_name(status));
  }

  Result (*unchecked)(Arguments...);

 private:
  const Library& library_;
  const char* name_;
};

#define TFPROV_MEMBER(name, ...) Function<__VA_ARGS__> name{*this, #name};

struct Driver final : Library {
  Driver() : Library(Platform::host().is_windows() ? "nvcuda.dll" : "libcuda.so.1") {}
  std::string status_name(int status) const override;
  TFPROV_DRIVER_API(TFPROV_MEMBER)
};

struct Runtime final : Library {
  using Library::Library;
  std::string status_name(int status) const override { return cudaGetErrorName.unchecked(status); }
  TFPROV_RUNTIME_API(TFPROV_MEMBER)
};

struct Cublas final : Library {
  using Library::Library;
  std::string status_name(int status) const override;
  TFPROV_CUBLAS_API(TFPROV_MEMBER)
};

struct Cudnn final : Library {
  using Library::Library;
  std::string status_name(int status) const override {
    return cudnnGetErrorString.unchecked(status);
  }
  TFPROV_CUDNN_API(TFPROV_MEMBER)
};

#undef TFPROV_MEMBER

}  // namespace tfprov::probe

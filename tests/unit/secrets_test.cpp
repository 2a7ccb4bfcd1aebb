#include "base/secrets.hpp"

#include <doctest/doctest.h>

#include "cache/url.hpp"

namespace tfprov {

TEST_CASE("redaction hides credentials however they are written") {
  for (const auto& [text, safe] : std::vector<std::pair<std::string, std::string>>{
           {"`https://ada:pw@example.org/a`", "`https://***@example.org/a`"},
           {"https://token@example.org/a", "https://***@example.org/a"},
           {"https://ada:p/w@example.org/a", "https://***@example.org/a"},
           {"https://ada:12/w@example.org/a", "https://***@example.org/a"},
           {"https://ada:p@s/s@example.org/a", "https://***@example.org/a"},
           {"https://ada:p#w?x@example.org", "https://***@example.org"},
           {"https://ada:two words@example.org/a", "https://***@example.org/a"},
           {"`https://ada:cut` is wrong", "`https://***` is wrong"},
           {"https://ada:pw@example.org/c::numpy", "https://***@example.org/c::numpy"},
           {"https:/ada:pw@example.org/a", "***@example.org/a"},
           {"--proxy=ada:pw@proxy:3128", "--proxy=***@proxy:3128"},
           {"git+ssh://git:pw@example.org/a@v1", "git+ssh://git@example.org/a@v1"},
           {"https://example.org/t/abc/channel", "https://example.org/t/***/channel"},
           {"https://example.org/a?x=1&Signature=s", "https://example.org/a?x=1&Signature=***"},
           {"export HF_TOKEN='abc'", "export HF_TOKEN='***'"},
           {"setup --password abc /quiet", "setup --password *** /quiet"},
           {"with hf_abcdefghijKLMNOPQRSTuvwxyz.", "with ***."}})
    CHECK(redact(text) == safe);
}

TEST_CASE("redaction leaves ordinary text alone") {
  for (const std::string text :
       {"git+https://example.org/a/b.git@main", "git+https://example.org:8443/a@feature/x",
        "git+ssh://git@example.org/a@v1.0", "http://127.0.0.1:8000/u/ada@example.org/x",
        "http://localhost:80: refused", "file:///home/ada@example.org/a", "ubuntu:24.04@sha256:abc",
        "/a/bin:/home/ada@example.org/bin", R"(C:\Users\ada@example.org\a)", "tokenizers==0.15.2",
        "token==2.0", "TOKENIZERS_PARALLELISM=false", "sorted(a, key=len)",
        "hf_transfer-0.1.9-cp38-abi3-manylinux_2_17_x86_64.whl",
        "https://example.org/pool/t/tensorflow/a?raw=true"})
    CHECK(redact(text) == text);
}

TEST_CASE("a variable is a secret by its name or its value") {
  for (const char* name : {"HF_TOKEN", "WANDB_API_KEY", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY"})
    CHECK(is_secret(name, "abc"));
  for (const char* name :
       {"MAX_TOKENS", "HF_TOKEN_PATH", "AWS_ACCESS_KEY_ID", "PWD", "KERAS_BACKEND"})
    CHECK(!is_secret(name, "abc"));
  CHECK(!is_secret("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"));
  CHECK(is_secret("DATABASE", "postgresql://ada:pw@db/main"));
}

TEST_CASE("a password with a slash is a password") {
  const std::string url = "https://ada:p/w?#@example.org/a.whl?x=1";
  CHECK(without_secrets(url) == "https://example.org/a.whl");
  CHECK(with_escaped_password(url) == "https://ada:p%2Fw%3F%23@example.org/a.whl?x=1");
  CHECK(address_for_lock(url) == address_for_lock("https://example.org/a.whl?x=1"));
  CHECK(url_file_name(url) == "a.whl");
}

}  // namespace tfprov

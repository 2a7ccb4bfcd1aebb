# cmake -DFILES=a;b -DOUTPUT=x.cpp -P embed.cmake, from the source folder.
# Writes the definition of embedded_files() (base/embedded.hpp).
set(entries "")
list(SORT FILES)
foreach(path IN LISTS FILES)
  file(READ "${path}" text)
  string(APPEND entries "      EmbeddedFile{\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <array>

#include \"base/embedded.hpp\"

std::span<const tfprov::EmbeddedFile> tfprov::embedded_files() {
  static constexpr std::array kFiles{
${entries}  };
  return kFiles;
}
")

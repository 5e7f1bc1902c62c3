// A program's text, places in it, and errors that point at them.
#pragma once

#include <catenc/error.h>

#include <memory>
#include <string>

namespace catenc::aasm {

struct Source {
  std::string name;
  std::string text;
  int first_line = 1;  // greater if the text is only a part of its file
};

struct Position {
  std::shared_ptr<const Source> source;  // null in a program traced from C++ or Python
  std::size_t offset = 0;                // in bytes
};

// "name:line:column: error: message", then the line and a caret; without a source, the message.
Error error_at(const Position& position, const std::string& message);

// The same for a remark, without the word "error".
std::string remark_at(const Position& position, const std::string& message);

}  // namespace catenc::aasm

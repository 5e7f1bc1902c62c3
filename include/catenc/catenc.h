// The whole C++ API. docs/cpp.md is its manual.
#pragma once

#include <catenc/array.h>
#include <catenc/error.h>
#include <catenc/generator.h>
#include <catenc/jit.h>
#include <catenc/program.h>
#include <catenc/random.h>
#include <catenc/tensor.h>

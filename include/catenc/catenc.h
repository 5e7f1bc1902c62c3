// The whole C++ API. docs/cpp.md is its manual.
#pragma once

#include <catenc/arrange.h>
#include <catenc/array.h>
#include <catenc/distributions.h>
#include <catenc/error.h>
#include <catenc/functions.h>
#include <catenc/generator.h>
#include <catenc/jit.h>
#include <catenc/linalg.h>
#include <catenc/program.h>
#include <catenc/random.h>
#include <catenc/statistics.h>
#include <catenc/stream.h>
#include <catenc/tensor.h>
#include <catenc/vmap.h>

// Cuts the graph at its stored values, into jobs (jobs.h).
//
// A host loop becomes a Repeat, with a buffer for each carried value and a second for its next one.
// A patch becomes a copy of its base and a write for each slice, and a scatter a copy of its base
// and the updates. coalesce.h later drops the copies that it can.
#pragma once

#include "codegen/schedule/jobs.h"
#include "codegen/storage/storage.h"

namespace catenc::codegen {

// Adds the buffers to the plan.
Jobs cut_into_jobs(Plan& plan, const StorageChoices& storage, SizeHints& sizes);

}  // namespace catenc::codegen

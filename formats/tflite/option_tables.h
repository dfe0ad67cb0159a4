// From options by name to their stored forms.
#pragma once

#include "allot/status.h"
#include "allot/tools/operator_options.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

// A member of one of an operator's two unions, or of neither.
struct OptionTable {
  Options type = Options::NONE;
  MoreOptions more_type = MoreOptions::NONE;
  flatbuffers::Offset<void> offset = {};
};

// Fields that `options` leaves out keep the schema's defaults.
Result<OptionTable> WriteOptionTable(flatbuffers::FlatBufferBuilder& file, Builtin code,
                                     const OperatorOptions& options);

}  // namespace allot::tflite

// What `allot devices` prints.
#pragma once

#include <string>

#include "allot/devices.h"

namespace allot {

std::string DevicesText(const DeviceList& devices);
std::string DevicesJson(const DeviceList& devices);

}  // namespace allot

#include "analysis/inputs/picture_layout.h"

#include "analysis/inputs/reals.h"
#include "analysis/inputs/sources.h"

namespace allot {

std::optional<PictureLayout> PictureLayoutOf(const TensorInfo& input) {
  if (input.rank() != 3 && input.rank() != 4) return std::nullopt;
  if (!IsFloat(input.type) && !IsInteger(input.type)) return std::nullopt;

  const auto is_side = [&](int axis) { return input.shape[axis] > 1 || IsOpen(input, axis); };
  const int first = input.rank() - 3;
  // An open axis is declared as 1, which would pass for grey.
  const bool is_planar_likelier = IsOpen(input, first + 2) && !IsOpen(input, first);
  for (const bool planar : {is_planar_likelier, !is_planar_likelier}) {
    const int64_t channels = input.shape[planar ? first : first + 2];
    const int height_axis = planar ? first + 1 : first;
    if ((channels == 1 || channels == 3) && is_side(height_axis) && is_side(height_axis + 1)) {
      return PictureLayout{height_axis, height_axis + 1, static_cast<int>(channels), planar};
    }
  }
  return std::nullopt;
}

}  // namespace allot

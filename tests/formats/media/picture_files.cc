#include "tests/formats/media/picture_files.h"

#include <cstdio>  // jpeglib.h uses FILE without declaring it.
#include <cstdlib>

#include <jpeglib.h>
#include <png.h>

namespace allot::test {

std::string MakePng(PngRecipe recipe) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(data, data + size);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(png, info, recipe.width, recipe.height, recipe.bits, recipe.colour,
               recipe.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  if (!recipe.palette.empty()) {
    png_set_PLTE(png, info, reinterpret_cast<png_colorp>(recipe.palette.data()),
                 static_cast<int>(recipe.palette.size() / 3));
  }
  const png_byte transparent = 0;
  if (recipe.first_entry_transparent) png_set_tRNS(png, info, &transparent, 1, nullptr);
  png_write_info(png, info);

  const auto write_chunk = [&](const char* name, const std::string& data) {
    png_write_chunk(png, reinterpret_cast<png_const_bytep>(name), reinterpret_cast<png_const_bytep>(data.data()),
                    data.size());
  };
  if (recipe.rows.empty()) {
    write_chunk("IDAT", "");
  } else {
    std::vector<png_bytep> rows(recipe.height);
    for (size_t y = 0; y < rows.size(); ++y) rows[y] = &recipe.rows[y * recipe.rows.size() / rows.size()];
    png_write_image(png, rows.data());
    if (!recipe.exif.empty()) write_chunk("eXIf", recipe.exif);
    png_write_end(png, nullptr);
  }
  png_destroy_write_struct(&png, &info);
  return file;
}

std::string MakeJpeg(const JpegRecipe& recipe) {
  constexpr J_COLOR_SPACE kGiven[] = {JCS_GRAYSCALE, JCS_RGB, JCS_CMYK, JCS_CMYK};
  constexpr J_COLOR_SPACE kStored[] = {JCS_GRAYSCALE, JCS_YCbCr, JCS_CMYK, JCS_YCCK};
  jpeg_error_mgr handlers{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&handlers)};
  jpeg_create_compress(&jpeg);
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &buffer, &size);
  jpeg.image_width = 16;
  jpeg.image_height = 8;
  jpeg.input_components = static_cast<int>(recipe.pixel.size());
  jpeg.in_color_space = kGiven[recipe.colour];
  jpeg_set_defaults(&jpeg);
  jpeg_set_colorspace(&jpeg, kStored[recipe.colour]);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (!recipe.adobe_marker) jpeg.write_Adobe_marker = FALSE;
  if (recipe.progressive) jpeg_simple_progression(&jpeg);

  jpeg_start_compress(&jpeg, TRUE);
  for (const std::string& segment : recipe.app1_segments) {
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(segment.data()),
                      static_cast<unsigned>(segment.size()));
  }
  std::vector<uint8_t> samples(jpeg.image_width * recipe.pixel.size());
  for (size_t i = 0; i < samples.size(); ++i) samples[i] = recipe.pixel[i % recipe.pixel.size()];
  JSAMPROW row = samples.data();
  while (jpeg.next_scanline < jpeg.image_height) jpeg_write_scanlines(&jpeg, &row, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);

  std::string file(buffer, buffer + size);
  std::free(buffer);
  return file;
}

std::string MakeExif(int orientation, bool big_endian) {
  std::string exif = big_endian ? "MM" : "II";
  const auto append = [&](uint32_t number, int width) {
    for (int i = 0; i < width; ++i) exif += static_cast<char>(number >> 8 * (big_endian ? width - 1 - i : i));
  };
  const auto append_entry = [&](int tag, int value) {
    append(tag, 2);
    append(3, 2);  // Of type SHORT,
    append(1, 4);  // and only one.
    append(value, 2);
    append(0, 2);
  };
  append(42, 2);  // TIFF's magic number.
  append(8, 4);   // The directory's offset.
  append(2, 2);   // Its entries: a width and the orientation.
  append_entry(0x100, 3);
  append_entry(0x112, orientation);
  append(0, 4);  // No further directory.
  return exif;
}

}  // namespace allot::test

allot_component(allot_eval IN allot_tools LINKS nlohmann_json::nlohmann_json SOURCES
  answer.cc
  average_precision.cc
  class_folders.cc
  coco.cc
  dataset.cc
  eval.cc
  scoreboard.cc
  times.cc
  yolo.cc)

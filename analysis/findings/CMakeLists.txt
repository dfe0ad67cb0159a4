allot_component(allot_findings IN allot_tools SOURCES
  detections.cc
  draw.cc
  findings.cc
  font.cc
  mask.cc)

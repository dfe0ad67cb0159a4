package org.allot;

/** The type of a tensor's elements. */
public enum DataType {
  // In the order of the C++ enum.
  FLOAT32,
  FLOAT16,
  FLOAT64,
  BFLOAT16,
  INT8,
  INT16,
  INT32,
  INT64,
  UINT8,
  UINT16,
  UINT32,
  UINT64,
  BOOL,
  COMPLEX64,
  COMPLEX128,
  STRING,
  RESOURCE,
  VARIANT
}

# The native library finds these by name.
-keep class org.allot.Native { *; }
-keep class org.allot.Tensor { <init>(...); }

<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
  <application>
    <!-- From target SDK 31 on, an app can load only those of the vendor's libraries that it lists. -->
    <uses-native-library android:name="libOpenCL.so" android:required="false"/>
    <uses-native-library android:name="libOpenCL-pixel.so" android:required="false"/>
    <uses-native-library android:name="libOpenCL-car.so" android:required="false"/>
    <uses-native-library android:name="libvndksupport.so" android:required="false"/>
  </application>
</manifest>

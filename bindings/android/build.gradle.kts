// From 8.5.1 on, the Android plugin aligns native libraries to 16 KB within an APK.
plugins {
    id("com.android.application") version "8.7.3" apply false
    id("com.android.library") version "8.7.3" apply false
    id("org.jetbrains.kotlin.android") version "2.0.21" apply false
}

subprojects { layout.buildDirectory = rootDir.resolve("../../build-android/gradle/$name") }

plugins {
    id("com.android.application")
    id("org.jetbrains.kotlin.android")
}

android {
    namespace = "org.allot.sample"
    compileSdk = 35
    defaultConfig {
        minSdk = 26
        targetSdk = 35
    }
    kotlinOptions.jvmTarget = "1.8"
    androidResources.noCompress += "tflite" // So that it can be mapped.
    sourceSets.getByName("main").assets.srcDir("../../../build-android/assets")
}

dependencies { implementation(project(":allot")) }

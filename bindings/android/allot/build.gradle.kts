plugins { id("com.android.library") }

android {
    namespace = "org.allot"
    compileSdk = 35
    defaultConfig {
        minSdk = 26
        consumerProguardFiles("consumer-rules.pro")
    }
    sourceSets.getByName("main") {
        java.srcDir("../../java")
        jniLibs.srcDir("../../../build-android/stripped/jniLibs")
    }
}

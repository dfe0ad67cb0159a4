// scripts/build-android builds the native library, and then runs this.
pluginManagement {
    repositories {
        google()
        mavenCentral()
    }
}
dependencyResolutionManagement {
    repositories {
        google()
        mavenCentral()
    }
}

rootProject.name = "allot-android"
include(":allot", ":sample")

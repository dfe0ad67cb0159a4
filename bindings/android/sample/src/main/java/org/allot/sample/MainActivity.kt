package org.allot.sample

import android.app.Activity
import android.os.Bundle
import android.view.Gravity
import android.widget.TextView
import java.io.FileInputStream
import java.nio.ByteBuffer
import java.nio.channels.FileChannel
import kotlin.concurrent.thread
import org.allot.Interpreter

/** Runs the example detector on a blank picture, and shows where its operators ran. */
class MainActivity : Activity() {
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        val view = TextView(this).apply { gravity = Gravity.CENTER }
        setContentView(view)
        thread {
            val report = runCatching(::runModel).getOrElse { it.toString() }
            runOnUiThread { view.text = report }
        }
    }

    private fun runModel(): String {
        val model = assets.openFd("model.tflite").use { asset ->
            FileInputStream(asset.fileDescriptor).channel.map(FileChannel.MapMode.READ_ONLY, asset.startOffset, asset.length)
        }
        val options = Interpreter.Options().set("cache_dir", codeCacheDir.path)
        return Interpreter(model, options).use { interpreter ->
            interpreter.run(ByteBuffer.allocateDirect(interpreter.getInputTensor(0).numBytes()), null)
            val counts = interpreter.operatorDelegates.groupingBy { it.ifEmpty { "folded" } }.eachCount()
            "$counts\n${interpreter.lastNativeInferenceDurationNanoseconds / 1000} µs"
        }
    }
}

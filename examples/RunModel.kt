// Runs a model on the simulated NPU and the CPU, and prints where each operator ran.
import java.io.File
import java.nio.ByteBuffer
import java.nio.ByteOrder
import org.allot.Interpreter
import org.allot.Tensor

fun bufferFor(tensor: Tensor): ByteBuffer = ByteBuffer.allocateDirect(tensor.numBytes()).order(ByteOrder.nativeOrder())

fun main(arguments: Array<String>) {
    Interpreter(File(arguments[0]), Interpreter.Options().set("delegates", "npu,cpu")).use { interpreter ->
        interpreter.run(bufferFor(interpreter.getInputTensor(0)), bufferFor(interpreter.getOutputTensor(0)))

        for (delegate in interpreter.operatorDelegates) {
            println(if (delegate.isEmpty()) "folded" else "$delegate ran an operator")
        }
        println("output 0: ${interpreter.getOutputTensor(0)}")
    }
}

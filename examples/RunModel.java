import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.allot.Interpreter;

/** Runs a model on the simulated NPU and the CPU, and prints where each operator ran. */
public final class RunModel {
  public static void main(String[] arguments) {
    Interpreter.Options options = new Interpreter.Options().set("delegates", "npu,cpu");
    try (Interpreter interpreter = new Interpreter(new File(arguments[0]), options)) {
      ByteBuffer input = ByteBuffer.allocateDirect(interpreter.getInputTensor(0).numBytes());
      ByteBuffer output = ByteBuffer.allocateDirect(interpreter.getOutputTensor(0).numBytes());
      interpreter.run(input.order(ByteOrder.nativeOrder()), output.order(ByteOrder.nativeOrder()));

      for (String delegate : interpreter.getOperatorDelegates()) {
        System.out.println(delegate.isEmpty() ? "folded" : delegate + " ran an operator");
      }
      System.out.println("output 0: " + interpreter.getOutputTensor(0));
    }
  }
}

package org.allot;

import java.io.File;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs a .tflite model, as LiteRT's Interpreter does. Calls take turns, but for {@link #cancel}.
 *
 * <p>Values are ByteBuffers in native byte order, or nested arrays of the tensor's type. They are
 * copied, so nothing of the caller's points into an interpreter. A wrong argument is an
 * IllegalArgumentException, and any other failure an IllegalStateException. The log goes to the
 * logger "org.allot", which Android passes on to logcat.
 */
public final class Interpreter implements AutoCloseable {
  /** How to place and run a model. */
  public static final class Options {
    private final List<byte[]> settings = new ArrayList<>();

    /** Any placement option, such as ("delegates", "npu,cpu") or ("npu", "rk3588"). */
    public Options set(String name, String value) {
      settings.add(Native.bytes(name));
      settings.add(Native.bytes(value));
      return this;
    }

    /** -1 chooses by the machine and the model's size. */
    public Options setNumThreads(int count) {
      return set("threads", Integer.toString(count == -1 ? 0 : count));
    }

    public Options setAllowFp16PrecisionForFp32(boolean allow) {
      return set("allow_fp16", Boolean.toString(allow));
    }
  }

  private static final Logger LOGGER = Logger.getLogger("org.allot");
  private static final Level[] LEVELS = {Level.SEVERE, Level.WARNING, Level.INFO, Level.FINE};

  private final Object handleLock = new Object(); // For cancel, which must not wait for a run.
  private long handle;
  private String signature = "";
  private int[][] pendingShapes; // From resizeInput, until they are allocated.
  private Long lastRunNanoseconds;

  public Interpreter(File model) {
    this(model, null);
  }

  /** The file is mapped, and must stay as it is until the interpreter is closed. */
  public Interpreter(File model, Options options) {
    open(Native.bytes(model.getPath()), null, options);
  }

  public Interpreter(ByteBuffer model) {
    this(model, null);
  }

  /** Copies the whole buffer: once if it is direct, as a mapped asset is, and otherwise twice. */
  public Interpreter(ByteBuffer model, Options options) {
    ByteBuffer whole = model.duplicate();
    whole.clear();
    open(null, whole.isDirect() ? whole : ByteBuffer.allocateDirect(whole.capacity()).put(whole), options);
  }

  public void run(Object input, Object output) {
    runForMultipleInputsOutputs(new Object[] {input}, Collections.singletonMap(0, output));
  }

  /** An array of another shape resizes its input. An output that is null or absent is not copied. */
  public synchronized void runForMultipleInputsOutputs(Object[] inputs, Map<Integer, Object> outputs) {
    select("");
    runSelected(inputs, outputs);
  }

  /** For a model with exactly one signature. */
  public void runSignature(Map<String, Object> inputs, Map<String, Object> outputs) {
    String[] keys = getSignatureKeys();
    if (keys.length != 1) {
      throw new IllegalArgumentException("name one of the signatures " + Arrays.toString(keys));
    }
    runSignature(inputs, outputs, keys[0]);
  }

  /** Turning from one signature to another, or to the main graph, undoes any resize. */
  public synchronized void runSignature(Map<String, Object> inputs, Map<String, Object> outputs, String key) {
    select(key);
    Object[] ordered = new Object[Native.count(handle(), false)];
    inputs.forEach((name, values) -> ordered[Native.find(handle(), false, Native.bytes(name))] = values);
    Map<Integer, Object> byIndex = new HashMap<>();
    outputs.forEach((name, values) -> byIndex.put(Native.find(handle(), true, Native.bytes(name)), values));
    runSelected(ordered, byIndex);
  }

  public synchronized String[] getSignatureKeys() {
    return Arrays.stream(Native.signatureKeys(handle())).map(Native::text).toArray(String[]::new);
  }

  /** It takes effect at the next run, or at {@link #allocateTensors}. */
  public synchronized void resizeInput(int index, int[] shape) {
    getInputTensor(index);
    if (pendingShapes == null) {
      pendingShapes = presentShapes();
    }
    pendingShapes[index] = shape.clone();
  }

  /** If the new shapes do not fit the model, the old ones stay. */
  public synchronized void allocateTensors() {
    int[][] shapes = pendingShapes;
    pendingShapes = null;
    if (shapes != null) {
      logged(() -> Native.select(handle(), Native.bytes(signature), shapes));
    }
  }

  public synchronized int getInputTensorCount() {
    return Native.count(select(""), false);
  }

  public synchronized int getOutputTensorCount() {
    return Native.count(select(""), true);
  }

  public synchronized int getInputIndex(String name) {
    return Native.find(select(""), false, Native.bytes(name));
  }

  public synchronized int getOutputIndex(String name) {
    return Native.find(select(""), true, Native.bytes(name));
  }

  public synchronized Tensor getInputTensor(int index) {
    return Native.describe(select(""), false, index);
  }

  public synchronized Tensor getOutputTensor(int index) {
    select("");
    allocateTensors();
    return Native.describe(handle(), true, index);
  }

  /** For each operator of the file, the delegate that runs it, or "" if it was folded away. */
  public synchronized String[] getOperatorDelegates() {
    return Arrays.stream(Native.delegates(handle())).map(Native::text).toArray(String[]::new);
  }

  public synchronized void resetVariableTensors() {
    Native.reset(handle());
  }

  /** Null before the first run. */
  public synchronized Long getLastNativeInferenceDurationNanoseconds() {
    return lastRunNanoseconds;
  }

  /** Makes the run in progress, if any, end with an IllegalStateException. */
  public void cancel() {
    synchronized (handleLock) {
      Native.cancel(handle());
    }
  }

  @Override
  public synchronized void close() {
    synchronized (handleLock) {
      Native.close(handle);
      handle = 0;
    }
  }

  private void open(byte[] path, ByteBuffer contents, Options options) {
    byte[][] settings = options == null ? new byte[0][] : options.settings.toArray(new byte[0][]);
    int level = (int) Arrays.stream(LEVELS).filter(LOGGER::isLoggable).count() - 1;
    handle = Native.open(path, contents, settings, Math.max(level, 0));
    logged(() -> {});
  }

  private long handle() {
    if (handle == 0) {
      throw new IllegalStateException("the interpreter is closed");
    }
    return handle;
  }

  private long select(String key) {
    if (!key.equals(signature)) {
      logged(() -> Native.select(handle(), Native.bytes(key), new int[0][]));
      signature = key;
      pendingShapes = null;
    }
    return handle();
  }

  private int[][] presentShapes() {
    int[][] shapes = new int[Native.count(handle(), false)][];
    Arrays.setAll(shapes, i -> Native.describe(handle(), false, i).shape());
    return shapes;
  }

  private void runSelected(Object[] inputs, Map<Integer, Object> outputs) {
    int[][] present = presentShapes();
    if (inputs.length != present.length) {
      throw new IllegalArgumentException(inputs.length + " inputs given, but the model has " + present.length);
    }
    int[][] shapes = pendingShapes == null ? present.clone() : pendingShapes;
    for (int i = 0; i < inputs.length; i++) {
      int[] shape = Values.shapeOf(inputs[i]);
      if (shape != null && shape.length > 0 && shapes[i].length > 0) {
        shapes[i] = shape;
      }
    }
    pendingShapes = Arrays.deepEquals(shapes, present) ? null : shapes;
    allocateTensors();

    for (int i = 0; i < inputs.length; i++) {
      copy(inputs[i], false, i);
    }
    long start = System.nanoTime();
    logged(() -> Native.run(handle()));
    lastRunNanoseconds = System.nanoTime() - start;
    outputs.forEach(
        (index, values) -> {
          if (values != null) {
            copy(values, true, index);
          }
        });
  }

  private void copy(Object values, boolean isOutput, int index) {
    Values.copy(values, Native.describe(handle(), isOutput, index), Native.memory(handle(), isOutput, index), isOutput);
  }

  private void logged(Runnable call) {
    try {
      call.run();
    } finally {
      for (byte[] line : Native.takeLog(handle())) {
        LOGGER.log(LEVELS[line[0] - '0'], Native.text(line).substring(1));
      }
    }
  }
}

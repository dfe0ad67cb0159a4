// The native methods of org.allot.Native. Java sees to it that a handle is open, and used by one thread at a time.
#include <jni.h>

#include <mutex>
#include <utility>

#include "allot/allot.h"
#include "core/error.h"
#include "core/guard.h"

namespace allot::java {
namespace {

struct Interpreter {
  std::mutex log_mutex;
  std::vector<std::string> log;  // Kept for Java to fetch, since Allot may log on threads that Java does not know.
  std::optional<Model> model;
  std::optional<Session> session;
};

Interpreter& Of(jlong handle) { return *reinterpret_cast<Interpreter*>(handle); }  // NOLINT(performance-no-int-to-ptr)

std::string FromJava(JNIEnv* env, jobject bytes) {
  const auto array = static_cast<jbyteArray>(bytes);
  std::string text(env->GetArrayLength(array), '\0');
  env->GetByteArrayRegion(array, 0, static_cast<jsize>(text.size()), reinterpret_cast<jbyte*>(text.data()));
  return text;
}

// These give null, and leave an exception pending, if Java has no memory.
jbyteArray ToJava(JNIEnv* env, const std::string& text) {
  const auto size = static_cast<jsize>(text.size());
  const jbyteArray array = env->NewByteArray(size);
  if (array) env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  return array;
}

jobjectArray ToJava(JNIEnv* env, const std::vector<std::string>& texts) {
  const jobjectArray all = env->NewObjectArray(static_cast<jsize>(texts.size()), env->FindClass("[B"), nullptr);
  for (jsize i = 0; all && i < std::ssize(texts); ++i) {
    const jbyteArray text = ToJava(env, texts[i]);
    if (!text) return nullptr;
    env->SetObjectArrayElement(all, i, text);
    env->DeleteLocalRef(text);
  }
  return all;
}

// Returns the value of `body`, or has Java throw its error.
template <typename T, typename Body>
T Call(JNIEnv* env, jclass native, const Body& body) {
  const Result<T> result = Guarded([&]() -> Result<T> { return body(); });
  if (result.ok()) return *result;
  const ErrorCode code = result.error().code;
  const bool is_callers_fault = code != ErrorCode::kDevice && code != ErrorCode::kCancelled &&
                                code != ErrorCode::kOutOfMemory && code != ErrorCode::kInternal;
  if (const jbyteArray message = ToJava(env, Printable(result.error())))
    env->CallStaticVoidMethod(native, env->GetStaticMethodID(native, "fail", "(Z[B)V"), is_callers_fault, message);
  return {};
}

template <typename Body>
void Do(JNIEnv* env, jclass native, const Body& body) {
  Call<bool>(env, native, [&]() -> Result<bool> {
    ALLOT_TRY(body());
    return true;
  });
}

size_t CountOf(const Session& session, bool is_output) {
  return is_output ? session.output_count() : session.input_count();
}

Result<TensorView> ViewOf(jlong handle, bool is_output, jint index) {
  Session& session = *Of(handle).session;
  const size_t count = CountOf(session, is_output);
  ALLOT_REQUIRE(index >= 0 && std::cmp_less(index, count), kInvalidArgument, "the index is {}, but must be below {}",
                index, count);
  return is_output ? session.output(index) : TensorView(session.input(index));
}

Result<Model> Load(JNIEnv* env, jbyteArray path, jobject contents, const Log& log) {
  if (path) return Model::Load(FromJava(env, path), log);
  // A copy, since the caller could change the buffer after the model has been validated.
  const auto* start = static_cast<const std::byte*>(env->GetDirectBufferAddress(contents));
  return Model::FromBytes({start, start ? static_cast<size_t>(env->GetDirectBufferCapacity(contents)) : 0}, log);
}

Result<jlong> Open(JNIEnv* env, jbyteArray path, jobject contents, jobjectArray settings, jint level) {
  auto interpreter = std::make_unique<Interpreter>();
  Options options = {.log = {static_cast<LogLevel>(level), [&to = *interpreter](LogLevel event, std::string_view line) {
                               const std::scoped_lock lock(to.log_mutex);
                               to.log.push_back(fmt::format("{}{}", static_cast<int>(event), line));
                             }}};
  for (jsize i = 0; i < env->GetArrayLength(settings); i += 2) {
    ALLOT_TRY(SetOption(options, FromJava(env, env->GetObjectArrayElement(settings, i)),
                        FromJava(env, env->GetObjectArrayElement(settings, i + 1))));
  }
  ALLOT_ASSIGN(interpreter->model, Load(env, path, contents, options.log));
  ALLOT_ASSIGN(interpreter->session, Session::Create(*interpreter->model, options));
  return reinterpret_cast<jlong>(interpreter.release());
}

Result<jobject> Describe(JNIEnv* env, const TensorInfo& tensor) {
  const std::vector<jint> sizes(tensor.shape.begin(), tensor.shape.end());
  const jbyteArray name = ToJava(env, tensor.name);
  const jintArray shape = name ? env->NewIntArray(tensor.rank()) : nullptr;
  if (!shape) return jobject{};
  env->SetIntArrayRegion(shape, 0, tensor.rank(), sizes.data());
  const jclass type = env->FindClass("org/allot/Tensor");
  return env->NewObject(type, env->GetMethodID(type, "<init>", "([BI[IIFI)V"), name, static_cast<jint>(tensor.type),
                        shape, static_cast<jint>(tensor.byte_size()),
                        tensor.quantization.empty() ? 0.0 : double{tensor.quantization.scale()},
                        tensor.quantization.zero_point());
}

std::vector<Shape> ShapesFrom(JNIEnv* env, jobjectArray arrays) {
  std::vector<Shape> shapes;
  for (jsize i = 0; i < env->GetArrayLength(arrays); ++i) {
    const auto array = static_cast<jintArray>(env->GetObjectArrayElement(arrays, i));
    std::vector<jint> sizes(env->GetArrayLength(array));
    env->GetIntArrayRegion(array, 0, static_cast<jsize>(sizes.size()), sizes.data());
    env->DeleteLocalRef(array);
    shapes.emplace_back(sizes.begin(), sizes.end());
  }
  return shapes;
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_allot_Native_open(JNIEnv* env, jclass native, jbyteArray path, jobject contents,
                                                   jobjectArray settings, jint level) {
  return Call<jlong>(env, native, [&] { return Open(env, path, contents, settings, level); });
}

JNIEXPORT void JNICALL Java_org_allot_Native_close(JNIEnv*, jclass, jlong handle) {
  if (handle != 0) delete &Of(handle);
}

JNIEXPORT jint JNICALL Java_org_allot_Native_count(JNIEnv*, jclass, jlong handle, jboolean is_output) {
  return static_cast<jint>(CountOf(*Of(handle).session, is_output));
}

JNIEXPORT jint JNICALL Java_org_allot_Native_find(JNIEnv* env, jclass native, jlong handle, jboolean is_output,
                                                  jbyteArray name) {
  return static_cast<jint>(Call<size_t>(env, native, [&] {
    const Session& session = *Of(handle).session;
    return is_output ? session.FindOutput(FromJava(env, name)) : session.FindInput(FromJava(env, name));
  }));
}

JNIEXPORT jobject JNICALL Java_org_allot_Native_describe(JNIEnv* env, jclass native, jlong handle, jboolean is_output,
                                                         jint index) {
  return Call<jobject>(env, native, [&]() -> Result<jobject> {
    ALLOT_ASSIGN(const TensorView view, ViewOf(handle, is_output, index));
    return Describe(env, view.info());
  });
}

JNIEXPORT jobject JNICALL Java_org_allot_Native_memory(JNIEnv* env, jclass native, jlong handle, jboolean is_output,
                                                       jint index) {
  return Call<jobject>(env, native, [&]() -> Result<jobject> {
    ALLOT_ASSIGN(const TensorView view, ViewOf(handle, is_output, index));
    return env->NewDirectByteBuffer(const_cast<std::byte*>(view.bytes().data()), std::ssize(view.bytes()));
  });
}

JNIEXPORT void JNICALL Java_org_allot_Native_select(JNIEnv* env, jclass native, jlong handle, jbyteArray key,
                                                    jobjectArray shapes) {
  Do(env, native, [&] { return Of(handle).session->SelectSignature(FromJava(env, key), ShapesFrom(env, shapes)); });
}

JNIEXPORT void JNICALL Java_org_allot_Native_run(JNIEnv* env, jclass native, jlong handle) {
  Do(env, native, [&] { return Of(handle).session->Run(); });
}

JNIEXPORT void JNICALL Java_org_allot_Native_reset(JNIEnv*, jclass, jlong handle) { Of(handle).session->Reset(); }

JNIEXPORT void JNICALL Java_org_allot_Native_cancel(JNIEnv*, jclass, jlong handle) { Of(handle).session->Cancel(); }

JNIEXPORT jobjectArray JNICALL Java_org_allot_Native_signatureKeys(JNIEnv* env, jclass native, jlong handle) {
  return Call<jobjectArray>(env, native, [&] {
    std::vector<std::string> keys;
    for (const Signature& signature : Of(handle).model->signatures()) keys.push_back(signature.key);
    return ToJava(env, keys);
  });
}

JNIEXPORT jobjectArray JNICALL Java_org_allot_Native_delegates(JNIEnv* env, jclass native, jlong handle) {
  return Call<jobjectArray>(env, native, [&] {
    const Plan& plan = Of(handle).session->plan();
    std::vector<std::string> names;
    for (const PlannedOperator& op : plan.operators)
      names.push_back(op.node ? plan.segments[*plan.nodes[*op.node].segment].delegate : "");
    return ToJava(env, names);
  });
}

JNIEXPORT jobjectArray JNICALL Java_org_allot_Native_takeLog(JNIEnv* env, jclass, jlong handle) {
  const std::scoped_lock lock(Of(handle).log_mutex);
  return ToJava(env, std::exchange(Of(handle).log, {}));
}

}  // extern "C"

}  // namespace allot::java

package io.coppice.embedded.jdbc;

import java.lang.classfile.ClassFile;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.SQLFeatureNotSupportedException;
import org.jspecify.annotations.Nullable;

/// Makes instances of an abstract class that implements only the supported part of a JDBC
/// interface. Each method that it leaves out throws [SQLFeatureNotSupportedException].
final class Completion {
    private static final ClassDesc REFUSAL =
            ClassDesc.of(SQLFeatureNotSupportedException.class.getName());

    private static final ClassValue<Constructor<?>> COMPLETED =
            new ClassValue<>() {
                @Override
                protected Constructor<?> computeValue(Class<?> partial) {
                    try {
                        return MethodHandles.lookup()
                                .defineHiddenClass(subclass(partial), true)
                                .lookupClass()
                                .getDeclaredConstructors()[0];
                    } catch (IllegalAccessException failure) {
                        throw new IllegalStateException(failure);
                    }
                }
            };

    private Completion() {}

    /// @param arguments for the class's one constructor
    static <T> T of(Class<T> partial, @Nullable Object... arguments) {
        try {
            return partial.cast(COMPLETED.get(partial).newInstance(arguments));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static MethodTypeDesc signature(Class<?> result, Class<?>[] parameters) {
        return MethodTypeDesc.ofDescriptor(
                MethodType.methodType(result, parameters).descriptorString());
    }

    private static byte[] subclass(Class<?> partial) {
        ClassDesc parent = ClassDesc.of(partial.getName());
        Class<?>[] parameters = partial.getDeclaredConstructors()[0].getParameterTypes();
        return ClassFile.of()
                .build(
                        ClassDesc.of(partial.getName() + "Complete"),
                        whole -> {
                            whole.withSuperclass(parent)
                                    .withMethodBody(
                                            ConstantDescs.INIT_NAME,
                                            signature(void.class, parameters),
                                            0,
                                            code -> {
                                                code.aload(0);
                                                for (int i = 0; i < parameters.length; i++) {
                                                    code.loadLocal(
                                                            TypeKind.from(parameters[i]),
                                                            code.parameterSlot(i));
                                                }
                                                code.invokespecial(
                                                                parent,
                                                                ConstantDescs.INIT_NAME,
                                                                signature(void.class, parameters))
                                                        .return_();
                                            });
                            for (Method method : partial.getMethods()) {
                                if (Modifier.isAbstract(method.getModifiers())) {
                                    whole.withMethodBody(
                                            method.getName(),
                                            signature(
                                                    method.getReturnType(),
                                                    method.getParameterTypes()),
                                            ClassFile.ACC_PUBLIC,
                                            code ->
                                                    code.new_(REFUSAL)
                                                            .dup()
                                                            .loadConstant(
                                                                    "Coppice does not support "
                                                                            + method.getDeclaringClass()
                                                                                    .getSimpleName()
                                                                            + "."
                                                                            + method.getName())
                                                            .invokespecial(
                                                                    REFUSAL,
                                                                    ConstantDescs.INIT_NAME,
                                                                    signature(
                                                                            void.class,
                                                                            new Class<?>[] {
                                                                                String.class
                                                                            }))
                                                            .athrow());
                                }
                            }
                        });
    }
}

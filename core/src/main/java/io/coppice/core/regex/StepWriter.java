package io.coppice.core.regex;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Writes the class of some [CompiledSteps]. Each step becomes a call of the [Backtracker]'s method
/// for it, with constant arguments, which the JIT compiler inlines.
final class StepWriter {
    private static final ClassDesc BASE = describe(CompiledSteps.class);
    private static final ClassDesc OWN = ClassDesc.of(CompiledSteps.class.getName() + "Code");
    private static final ClassDesc STATE = describe(Backtracker.class);
    private static final ClassDesc STEP = describe(Shortcuts.Step.class);
    private static final ClassDesc BYTES = CD_byte.arrayType();
    private static final ClassDesc TABLE = CD_boolean.arrayType();
    private static final MethodTypeDesc PATH =
            MethodTypeDesc.of(CD_boolean, STATE, BYTES, CD_int, CD_int);

    // The local variables of a path.
    private static final int BACKTRACKER = 0;
    private static final int TEXT = 1;
    private static final int TO = 2;
    private static final int AT = 3;
    private static final int SPARE = 4;

    private final List<Object> constants = new ArrayList<>();
    private final BitSet meetings = new BitSet();
    private final BitSet called = new BitSet();

    private StepWriter(Shortcuts shortcuts) {
        BitSet reached = new BitSet();
        reached.set(shortcuts.start.index);
        for (int i = shortcuts.start.index; i > 0; i = reached.previousSetBit(i - 1)) {
            for (Shortcuts.Step target :
                    List.of(shortcuts.steps[i].next, shortcuts.steps[i].other)) {
                if (target.index != i && reached.get(target.index)) {
                    meetings.set(target.index);
                }
                reached.set(target.index);
            }
        }
    }

    static CompiledSteps define(Shortcuts shortcuts) {
        StepWriter writer = new StepWriter(shortcuts);
        byte[] bytes = ClassFile.of().build(OWN, type -> writer.writeClass(type, shortcuts));
        try {
            return (CompiledSteps)
                    MethodHandles.lookup()
                            .defineHiddenClassWithClassData(
                                    bytes, List.copyOf(writer.constants), true)
                            .lookupClass()
                            .getDeclaredConstructor()
                            .newInstance();
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("cannot load a pattern's code", failure);
        }
    }

    private static ClassDesc describe(Class<?> type) {
        return ClassDesc.ofDescriptor(type.descriptorString());
    }

    private void writeClass(ClassBuilder type, Shortcuts shortcuts) {
        type.withSuperclass(BASE);
        type.withMethodBody(
                INIT_NAME,
                MTD_void,
                0,
                code -> code.aload(0).invokespecial(BASE, INIT_NAME, MTD_void).return_());
        type.withMethodBody(
                "run",
                PATH,
                0,
                code ->
                        code.aload(1)
                                .aload(2)
                                .iload(3)
                                .iload(4)
                                .invokestatic(OWN, nameOf(shortcuts.start), PATH)
                                .ireturn());
        // A step leads only to earlier ones.
        for (int i = shortcuts.start.index; i >= 0; i = called.previousSetBit(i - 1)) {
            Shortcuts.Step first = shortcuts.steps[i];
            type.withMethodBody(
                    nameOf(first), PATH, ClassFile.ACC_STATIC, code -> writePath(code, first));
        }
        // As fields, since the JIT compiler passes over a method with a dynamic constant that has
        // not been used yet.
        for (int i = 0; i < constants.size(); i++) {
            type.withField(
                    "constant" + i,
                    describe(constants.get(i).getClass()),
                    ClassFile.ACC_STATIC | ClassFile.ACC_FINAL);
        }
        type.withMethodBody(
                CLASS_INIT_NAME,
                MTD_void,
                ClassFile.ACC_STATIC,
                code -> {
                    for (int i = 0; i < constants.size(); i++) {
                        ClassDesc kind = describe(constants.get(i).getClass());
                        code.ldc(
                                        DynamicConstantDesc.ofNamed(
                                                BSM_CLASS_DATA_AT, DEFAULT_NAME, kind, i))
                                .putstatic(OWN, "constant" + i, kind);
                    }
                    code.return_();
                });
    }

    private String nameOf(Shortcuts.Step step) {
        called.set(step.index);
        return "from" + step.index;
    }

    private void writePath(CodeBuilder code, Shortcuts.Step first) {
        Label failure = code.newLabel();
        Label success = code.newLabel();
        Shortcuts.Step step = write(code, first, failure, success);
        while (step != null && !meetings.get(step.index)) {
            step = write(code, step, failure, success);
        }
        if (step != null) {
            follow(code, step, AT).ifne(success);
        }
        code.labelBinding(failure).iconst_0().ireturn();
        code.labelBinding(success).iconst_1().ireturn();
    }

    /// Returns the step that the code goes on with, or `null` if it goes on to fail.
    private Shortcuts.@Nullable Step write(
            CodeBuilder code, Shortcuts.Step step, Label failure, Label success) {
        switch (step.action) {
            case Shortcuts.TAKE_WORD -> {
                code.aload(TEXT)
                        .iload(TO)
                        .iload(AT)
                        .loadConstant(step.word)
                        .loadConstant(step.wordLength)
                        .invokestatic(
                                STATE,
                                "hasWord",
                                MethodTypeDesc.of(
                                        CD_boolean, BYTES, CD_int, CD_int, CD_long, CD_int))
                        .ifeq(failure)
                        .iinc(AT, step.wordLength);
            }
            case Shortcuts.TAKE -> take(code, "takeOne", step).dup().istore(AT).iflt(failure);
            case Shortcuts.TAKE_ALL -> {
                if (step.takesAnything) {
                    code.iload(TO);
                } else if (step.onlyStop >= 0) {
                    code.aload(TEXT)
                            .iload(TO)
                            .iload(AT)
                            .loadConstant(step.onlyStop)
                            .invokestatic(
                                    STATE,
                                    "takeUpTo",
                                    MethodTypeDesc.of(CD_int, BYTES, CD_int, CD_int, CD_int));
                } else {
                    take(code, "takeRun", step);
                }
                code.istore(SPARE).aload(BACKTRACKER).iload(SPARE).iload(AT).isub();
                ask(code, "spend", CD_boolean, CD_int).ifeq(failure);
                if (step.givesBack) {
                    giveBack(code, step.next, failure, success);
                    return null;
                }
                code.iload(SPARE).istore(AT);
            }
            case Shortcuts.FORK -> {
                ask(code.aload(BACKTRACKER).iconst_0(), "spend", CD_boolean, CD_int).ifeq(failure);
                follow(code, step.next, AT).ifne(success);
                return step.other;
            }
            case Shortcuts.SAVE -> save(code, step, AT).pop();
            case Shortcuts.SAVE_FOR_NOW -> {
                follow(save(code, step, AT).istore(SPARE), step.next, AT).ifne(success);
                save(code, step, SPARE).pop();
                return null;
            }
            case Shortcuts.CHECK ->
                    ask(
                                    code.aload(BACKTRACKER).loadConstant(step.argument).iload(AT),
                                    "holds",
                                    CD_boolean,
                                    CD_int,
                                    CD_int)
                            .ifeq(failure);
            default -> {
                // A preferred path may have been given up for want of steps.
                ask(code.aload(BACKTRACKER).iconst_m1(), "spend", CD_boolean, CD_int).ifne(success);
                return null;
            }
        }
        return step.next;
    }

    /// Tries what follows a loop at each place from the loop's end back to its start.
    private void giveBack(CodeBuilder code, Shortcuts.Step next, Label failure, Label success) {
        Label again = code.newBoundLabel();
        constant(code.aload(BACKTRACKER), next, STEP).iload(AT).iload(SPARE);
        ask(code, "lastPlaceFor", CD_int, STEP, CD_int, CD_int)
                .dup()
                .istore(SPARE)
                .iload(AT)
                .if_icmplt(failure);
        follow(code, next, SPARE).ifne(success).iinc(SPARE, -1).goto_(again);
    }

    private CodeBuilder take(CodeBuilder code, String method, Shortcuts.Step step) {
        constant(constant(code.aload(BACKTRACKER), step, STEP), step.takenBytes, TABLE).iload(AT);
        return ask(code, method, CD_int, STEP, TABLE, CD_int);
    }

    private static CodeBuilder save(CodeBuilder code, Shortcuts.Step step, int place) {
        return ask(
                code.aload(BACKTRACKER).loadConstant(step.argument).iload(place),
                "save",
                CD_int,
                CD_int,
                CD_int);
    }

    private CodeBuilder follow(CodeBuilder code, Shortcuts.Step step, int place) {
        return code.aload(BACKTRACKER)
                .aload(TEXT)
                .iload(TO)
                .iload(place)
                .invokestatic(OWN, nameOf(step), PATH);
    }

    private static CodeBuilder ask(
            CodeBuilder code, String method, ClassDesc result, ClassDesc... parameters) {
        return code.invokevirtual(STATE, method, MethodTypeDesc.of(result, parameters));
    }

    private CodeBuilder constant(CodeBuilder code, Object value, ClassDesc type) {
        constants.add(value);
        return code.getstatic(OWN, "constant" + (constants.size() - 1), type);
    }
}

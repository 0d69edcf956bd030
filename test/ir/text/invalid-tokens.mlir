// RUN: weft-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{the string does not end on this line}}
#a = "open
// -----
// expected-error @+1 {{unknown escape}}
#a = "\q"
// -----
// expected-error @+1 {{expected a letter, '_' or a quote after '@'}}
#a = @1
// -----
// expected-error @+1 {{unexpected '.'}}
#a = ..
// -----
// expected-error @+1 {{unexpected character}}
#a = ~
// -----
// expected-error @+1 {{text other than ASCII belongs in quotes}}
%größe = "t.op"() : () -> i1
// -----
// expected-error @+1 {{expected a name after '%'}}
% = "t.op"() : () -> i1
// -----
// expected-error @+1 {{brackets in the body of this type or attribute do not match}}
#a = #t.a<(>
// -----
// expected-error @+1 {{is never closed}}
#a = #t.a<[]
// -----
// expected-error @+1 {{expected ':', found 'i1'}}
"t.op"()
i1
// -----
// expected-error @+1 {{expected a type, found the end of the input}}
"t.op"() : () ->

// -----

// expected-error @+1 {{the '<' must follow the name without a space}}
#flags = #arith.fastmath <nnan>

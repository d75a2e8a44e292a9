// The calls of SQL/JSON, such as JSON_OBJECT('a': 1) and JSON_VALUE(j, '$.a' RETURNING int).
parser grammar JsonSyntax;

// Only PostgreSQL's dialect has these: see JsonTokens.
tokens { JSON_FUNCTION, JSON_VALUE, JSON_FORMAT, JSON_PASSING, TEXT_TEST, VARIADIC }

jsonCall
    : JSON_FUNCTION '(' (bareQuery JSON_FORMAT? | jsonItem (',' jsonItem)*)? orderBy?
        (JSON_PASSING jsonVariable (',' jsonVariable)*)? jsonClause* ')'
        (FILTER '(' WHERE expression ')')? (OVER window)?
    ;

jsonItem : jsonValue ((':' | JSON_VALUE) jsonValue)? ;
jsonValue : expression JSON_FORMAT? ;
jsonVariable : jsonValue AS identifier ;

// JsonBuilder reads the words, which are not reserved.
jsonClause
    : RETURNING type JSON_FORMAT?
    | DEFAULT expression
    | IDENTIFIER | ARRAY | FALSE | NULL | ON | TRUE | WITH | WITHOUT
    ;

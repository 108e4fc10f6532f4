// Linear's GraphQL schema. Its SDK has no schema file, but has a TypeScript type generated from each part of one.
import { readFileSync } from 'node:fs';
import { buildSchema, type GraphQLSchema } from 'graphql';
import ts from 'typescript';
import { installedSchema, vendorFile } from '../schemas.js';

type Declaration = ts.TypeAliasDeclaration | ts.EnumDeclaration;
type Kind = 'type' | 'input';

const BUILT_IN = ['ID', 'String', 'Boolean', 'Int', 'Float'];

/** A type that implements interfaces is their intersection with its own fields, which repeat theirs. */
function fieldsOf(type: ts.TypeNode): ts.PropertySignature[] {
  const literal = ts.isIntersectionTypeNode(type) ? type.types.at(-1)! : type;
  const members = (literal as ts.TypeLiteralNode).members.filter(ts.isPropertySignature);
  return members.filter(({ name }) => name.getText() !== '__typename');
}

/** Writes out what can be reached from Query and Mutation. A type is an input if an argument leads to it. */
class SchemaWriter {
  private readonly declarations = new Map<string, Declaration>();
  private readonly definitions = new Map<string, string>();

  constructor(source: string) {
    for (const statement of ts.createSourceFile('linear.d.ts', source, ts.ScriptTarget.Latest, true).statements)
      if (ts.isTypeAliasDeclaration(statement) || ts.isEnumDeclaration(statement))
        this.declarations.set(statement.name.text, statement);
  }

  write(): string {
    for (const root of ['Query', 'Mutation']) this.define(root, 'type');
    return [...this.definitions.values()].join('\n');
  }

  private define(name: string, kind: Kind): string {
    if (this.definitions.has(name)) return name;
    // Types refer to each other in circles.
    this.definitions.set(name, '');
    this.definitions.set(name, this.definitionOf(name, kind));
    return name;
  }

  private definitionOf(name: string, kind: Kind): string {
    const declaration = this.declarations.get(name);
    if (!declaration) throw new Error(`Linear's SDK does not declare ${name}.`);
    if (ts.isEnumDeclaration(declaration))
      return `enum ${name} { ${declaration.members.map(({ initializer }) => (initializer as ts.StringLiteral).text).join(' ')} }`;
    const { type } = declaration;
    if (ts.isUnionTypeNode(type) || ts.isTypeReferenceNode(type)) {
      const members = ts.isUnionTypeNode(type) ? type.types : [type];
      return `union ${name} = ${members.map((member) => this.define(member.getText(), kind)).join(' | ')}`;
    }
    return `${kind} ${name} { ${fieldsOf(type)
      .map((field) => this.fieldOf(field, kind, name))
      .join('\n')} }`;
  }

  private fieldOf({ name, type, questionToken }: ts.PropertySignature, kind: Kind, owner: string): string {
    const field = name.getText();
    const argumentsType = this.declarations.get(`${owner}${field[0].toUpperCase()}${field.slice(1)}Args`);
    const given = argumentsType && ts.isTypeAliasDeclaration(argumentsType) ? fieldsOf(argumentsType.type) : [];
    const list = given.length > 0 ? `(${given.map((each) => this.fieldOf(each, 'input', '')).join(', ')})` : '';
    const reference = this.referenceTo(type!, kind);
    return `${field}${list}: ${questionToken ? reference.replace(/!$/, '') : reference}`;
  }

  private referenceTo(type: ts.TypeNode, kind: Kind): string {
    if (ts.isIndexedAccessTypeNode(type)) {
      const scalar = type.indexType.getText().slice(1, -1);
      if (!BUILT_IN.includes(scalar)) this.definitions.set(scalar, `scalar ${scalar}`);
      return `${scalar}!`;
    }
    const { typeName, typeArguments } = type as ts.TypeReferenceNode;
    if (!typeArguments) return `${this.define(typeName.getText(), kind)}!`;
    const inner = this.referenceTo(typeArguments[0], kind);
    return typeName.getText() === 'Array' ? `[${inner}]!` : inner.replace(/!$/, '');
  }
}

let schema: GraphQLSchema | undefined;

export function linearSchema(): GraphQLSchema {
  const file = vendorFile('linear.graphql');
  const text = () => (file ? readFileSync(file, 'utf8') : new SchemaWriter(installedSchema('linear.d.ts')).write());
  return (schema ??= buildSchema(text(), { assumeValid: true }));
}

/**
 * Leaves out most of what the shim would otherwise load at every start: zod's error messages in fifty languages, and
 * the JSON Schema compiler that the MCP server SDK needs only for elicitation.
 * @type {import('esbuild').Plugin}
 */
export const slimSdk = {
  name: 'slim-sdk',
  setup(build) {
    // Compiling a parser for each schema costs more than the few messages of a run win back. zod reads this as it loads.
    const banner = build.initialOptions.banner?.js ?? ''
    build.initialOptions.banner = { js: `${banner}globalThis.__zod_globalConfig??={jitless:true};` }

    build.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js'",
    }))
    build.onLoad({ filter: /[\\/]@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents: `
        export const { process } = globalThis
        export class DefaultJsonSchemaValidator {
          getValidator() {
            throw new Error('This build has no JSON Schema validator. See apps/cli/slim-sdk.js.')
          }
        }`,
    }))
  },
}

/** The tests of commands run the built program, as users do. */
export async function setup() {
  await import('../../scripts/build.js');
}

// Runs a program inline, which needs no language host: node deploy.js preview|up PROGRAM
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

const [operation, file] = process.argv.slice(2);
const projectName = require("./package.json").name;
LocalWorkspace.selectStack({ stackName: "dev", projectName, program: async () => require(file) }, { workDir: "." })
    .then((stack) => stack[operation]({ onOutput: (text) => process.stdout.write(text) }));

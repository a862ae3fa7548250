version = 'MMult8_2000';
MY_MMult = [
2000 5.244570e+01 8.526513e-14
];
